// An entry's parameters cover the kernarg segment exactly, so that the driver passes it on as it is. Each buffer is a
// pointer, which LLVM can reason about, and each stretch between them is an array of words:
//
//   kernel void k(float a, global float* x, int n, local int* t)    .entry k_k(.b8 [8], .u64, .b8 [8 + hidden])
//
// All local memory is CUDA's dynamic shared memory, since static variables could only use the first 48 KiB of it.
#include "codegen/nvptx/kernel_entry.h"

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>

#include "device/abi/byte_io.h"
#include "device/abi/error.h"
#include "device/abi/nvptx_abi.h"
#include "frontend/address_spaces.h"

using namespace llvm;

namespace moorea::nvptx {
namespace {

using Kind = ArgumentInfo::Kind;

constexpr StringLiteral kHiddenArguments = "__moorea_hidden_arguments";
constexpr StringLiteral kQueries[] = {"__moorea_local_id", "__moorea_local_size", "__moorea_group_id",
                                      "__moorea_global_id", kHiddenArguments};
constexpr StringLiteral kLocalBlock = "__moorea_local_memory";
constexpr Align kWord = Align::Of<uint64_t>();
constexpr Align kWidestType = Align::Constant<sizeof(cl_long16)>();

Constant* localBlock(Module& module) {
  if (GlobalVariable* block = module.getNamedGlobal(kLocalBlock)) return block;
  auto* block =
      new GlobalVariable(ArrayType::get(Type::getInt8Ty(module.getContext()), 0), false, GlobalValue::ExternalLinkage,
                         nullptr, kLocalBlock, GlobalValue::NotThreadLocal, space::kLocal);
  block->setAlignment(kWidestType);
  module.insertGlobalVariable(block);
  return block;
}

SmallVector<GlobalVariable*> localVariablesOf(Module& module) {
  SmallVector<GlobalVariable*> variables;
  for (GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == space::kLocal && variable.getName() != kLocalBlock)
      variables.push_back(&variable);
  return variables;
}

bool isIn(const User* user, const Function& function) {
  return isa<Instruction>(user) && cast<Instruction>(user)->getFunction() == &function;
}

void inlineUsersOf(Value& value, SmallPtrSetImpl<Function*>& marked);

void inlineIntoEntries(Function& function, SmallPtrSetImpl<Function*>& marked) {
  if (!marked.insert(&function).second) return;
  function.removeFnAttr(Attribute::OptimizeNone);
  function.removeFnAttr(Attribute::NoInline);
  function.addFnAttr(Attribute::AlwaysInline);
  inlineUsersOf(function, marked);
}

void inlineUsersOf(Value& value, SmallPtrSetImpl<Function*>& marked) {
  for (User* user : value.users()) {
    if (auto* instruction = dyn_cast<Instruction>(user))
      inlineIntoEntries(*instruction->getFunction(), marked);
    else
      inlineUsersOf(*user, marked);
  }
}

// The library reads the hidden arguments through a constant pointer, and they are among the parameters.
void retypeDerivedPointers(Value& pointer, Type* type) {
  pointer.mutateType(type);
  for (User* user : pointer.users())
    if (!isa<LoadInst>(user) && user->getType()->isPointerTy() && user->getType() != type)
      retypeDerivedPointers(*user, type);
}

}  // namespace

void prepareCallees(Module& module) {
  SmallPtrSet<Function*, 32> marked;
  for (const StringLiteral query : kQueries)
    if (Function* function = module.getFunction(query)) inlineUsersOf(*function, marked);
  for (GlobalVariable* variable : localVariablesOf(module)) {
    inlineUsersOf(*variable, marked);
    // Alignment allows wider accesses. A variable gets as much as its size has, which packs without gaps.
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable->getValueType());
    variable->setAlignment(std::max(variable->getAlign().valueOrOne(), commonAlignment(Align(16), bytes)));
    // LLVM neither splits nor realigns what is only declared.
    variable->setInitializer(nullptr);
    variable->setLinkage(GlobalValue::ExternalLinkage);
  }
  for (Function& function : module) {
    if (function.isDeclaration()) continue;
    if (function.hasKernelCallingConv()) inlineIntoEntries(function, marked);
    function.setLinkage(GlobalValue::InternalLinkage);
    function.setCallingConv(CallingConv::C);
    // LLVM would let a restrict pointer's accesses cross barriers. describeBuffers() says what is safe.
    for (Argument& parameter : function.args()) parameter.removeAttr(Attribute::NoAlias);
    for (Instruction& instruction : instructions(function))
      if (auto* call = dyn_cast<CallInst>(&instruction)) call->setCallingConv(CallingConv::C);
  }
}

KernelEntry::KernelEntry(Module& module, KernelInfo& info, const Specialization* known) : info_(info) {
  if (known) known_ = *known;
  if (info.needsUniformGroups && !known_.groupSize[0]) known_.groupSize = info.requiredGroupSize;
  known_.arguments.resize(info.arguments.size());
  smallIds_ = known && known->zeroGlobalOffset && !known->large;

  Function* kernel = module.getFunction(info.name);
  require(kernel && kernel->arg_size() == info.arguments.size(), CL_INVALID_BINARY, "there is no kernel '", info.name,
          "'");
  kernel->setName("");
  declare(module, *kernel);
  IRBuilder<> ir(BasicBlock::Create(module.getContext(), "", function_));
  SmallVector<Value*> arguments;
  for (const Argument& parameter : kernel->args()) arguments.push_back(unpack(ir, parameter));
  ir.CreateCall(kernel, arguments);
  ir.CreateRetVoid();
}

void KernelEntry::declare(Module& module, const Function& kernel) {
  IRBuilder<> ir(module.getContext());
  std::map<uint32_t, Type*> contents;
  uint32_t covered = 0;
  const auto coverUpTo = [&](uint32_t end) {
    if (end > covered) contents[covered] = ArrayType::get(ir.getInt64Ty(), (end - covered) / kWord.value());
  };
  for (const ArgumentInfo& argument : info_.arguments) {
    if (argument.kind != Kind::Buffer) continue;
    coverUpTo(argument.offset);
    contents[argument.offset] = ir.getPtrTy(space::kGlobal);
    covered = argument.offset + argument.size;
  }
  coverUpTo(info_.hiddenOffset.value() + kNvptxHiddenBytes);

  SmallVector<Type*> types;
  for (const auto& [offset, type] : contents) types.push_back(type->isArrayTy() ? ir.getPtrTy() : type);
  function_ =
      Function::Create(FunctionType::get(ir.getVoidTy(), types, false), Function::ExternalLinkage, info_.name, module);
  function_->setCallingConv(CallingConv::PTX_Kernel);
  function_->addFnAttrs(AttrBuilder(ir.getContext(), kernel.getAttributes().getFnAttrs())
                            .removeAttribute(Attribute::Memory)
                            .removeAttribute(Attribute::AlwaysInline));
  for (const auto& [content, parameter] : zip_equal(contents, function_->args())) {
    parameters_[content.first] = &parameter;
    if (!content.second->isArrayTy()) continue;
    AttrBuilder attributes(ir.getContext());
    parameter.addAttrs(attributes.addByValAttr(content.second).addAlignmentAttr(kWord));
  }

  // Keeps the register allocator within what a group of this size can have.
  const auto& size = known_.groupSize[0] ? known_.groupSize : info_.requiredGroupSize;
  if (const uint64_t items = uint64_t{size[0]} * size[1] * size[2]; items != 0 && items <= kNvptxMaxGroupSize)
    function_->addFnAttr("nvvm.maxntid", concat(items));
}

Value* KernelEntry::addressOf(IRBuilderBase& ir, uint32_t kernargOffset) const {
  const auto& [start, words] = *std::prev(parameters_.upper_bound(kernargOffset));
  return ir.CreateConstInBoundsGEP1_32(ir.getInt8Ty(), words, kernargOffset - start);
}

Value* KernelEntry::unpack(IRBuilderBase& ir, const Argument& parameter) const {
  const ArgumentInfo& argument = info_.arguments[parameter.getArgNo()];
  if (argument.kind == Kind::Buffer) {
    Value* pointer = parameters_.at(argument.offset);
    if (pointer->getType() == parameter.getType()) return pointer;
    return ir.CreateIntToPtr(ir.CreatePtrToInt(pointer, ir.getInt64Ty()), parameter.getType());
  }
  const Align alignment = commonAlignment(kWord, argument.offset);
  if (Type* type = parameter.getParamByValType()) {
    AllocaInst* copy = ir.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    ir.CreateMemCpy(copy, copy->getAlign(), addressOf(ir, argument.offset), alignment, argument.size);
    return copy;
  }

  Type* type = argument.kind == Kind::Local ? ir.getInt32Ty() : parameter.getType();
  Value* value = nullptr;
  if (const Bytes& bytes = known_.arguments[parameter.getArgNo()]; argument.kind != Kind::Image && !bytes.empty())
    value = ConstantFoldLoadFromConst(ConstantDataArray::getString(ir.getContext(), textOf(bytes), false), type,
                                      function_->getDataLayout());
  if (!value) value = ir.CreateAlignedLoad(type, addressOf(ir, argument.offset), alignment);
  if (argument.kind != Kind::Local) return value;
  return ir.CreatePtrAdd(localBlock(*function_->getParent()), ir.CreateZExt(value, ir.getInt64Ty()));
}

Value* KernelEntry::answer(IRBuilderBase& ir, StringRef query, unsigned dimension) const {
  // LLVM numbers the registers of one kind in the order x, y, z.
  const auto read = [&](Intrinsic::ID x) { return ir.CreateIntrinsic(x + dimension, {}); };
  const auto origin = [&](IntegerType* type, uint32_t field) {
    const uint32_t offset = kNvptxOriginOffset + field + dimension * type->getBitWidth() / 8;
    return ir.CreateLoad(type, addressOf(ir, info_.hiddenOffset.value() + offset));
  };
  const uint32_t knownSize = known_.groupSize[dimension];

  Value* size = knownSize ? cast<Value>(ir.getInt32(knownSize)) : read(Intrinsic::nvvm_read_ptx_sreg_ntid_x);
  if (query == "__moorea_local_size") return size;

  CallInst* item = read(Intrinsic::nvvm_read_ptx_sreg_tid_x);
  if (knownSize) item->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, knownSize)));
  if (query == "__moorea_local_id") return item;

  Value* block = read(Intrinsic::nvvm_read_ptx_sreg_ctaid_x);
  // A small range has no more groups in x than a grid can, and specialised code is given no partial groups.
  Value* group =
      smallIds_ && dimension == 0
          ? block
          : ir.CreateAdd(origin(ir.getInt32Ty(), offsetof(NvptxGridOrigin, firstGroup)), block, "", true, smallIds_);
  if (query == "__moorea_group_id") return group;

  const auto wide = [&](Value* value) { return ir.CreateZExt(value, ir.getInt64Ty(), "", true); };
  if (smallIds_) return wide(ir.CreateAdd(ir.CreateMul(group, size, "", true, true), item, "", true, true));
  return ir.CreateAdd(origin(ir.getInt64Ty(), offsetof(NvptxGridOrigin, firstItem)),
                      ir.CreateNUWAdd(ir.CreateNUWMul(wide(block), wide(size)), wide(item)));
}

void KernelEntry::resolveQuery(CallInst& call) const {
  IRBuilder<> ir(&call);
  const StringRef query = call.getCalledFunction()->getName();
  Value* result = nullptr;
  if (query == kHiddenArguments) {
    result = addressOf(ir, info_.hiddenOffset.value());
    retypeDerivedPointers(call, result->getType());
  } else if (const auto* dimension = dyn_cast<ConstantInt>(call.getArgOperand(0))) {
    result = answer(ir, query, dimension->getLimitedValue(2));
  } else {
    // The library asks with literals, but its optimiser may have merged the calls.
    result = answer(ir, query, 0);
    for (const unsigned other : {1, 2})
      result =
          ir.CreateSelect(ir.CreateICmpEQ(call.getArgOperand(0), ir.getInt32(other)), answer(ir, query, other), result);
  }
  call.replaceAllUsesWith(result);
  call.eraseFromParent();
}

void KernelEntry::resolveLaunch() {
  for (Instruction& instruction : make_early_inc_range(instructions(*function_))) {
    auto* call = dyn_cast<CallInst>(&instruction);
    if (call && call->getCalledFunction() && is_contained(kQueries, call->getCalledFunction()->getName()))
      resolveQuery(*call);
  }
  layOutLocalVariables();
}

// Before optimisation, so that no specialisation needs more room than the general code has left before the arguments.
void KernelEntry::layOutLocalVariables() {
  std::multimap<Align, GlobalVariable*, std::greater<>> mostAlignedFirst;
  for (GlobalVariable* variable : localVariablesOf(*function_->getParent())) {
    convertUsersOfConstantsToInstructions(variable, function_);
    if (any_of(variable->users(), [&](const User* user) { return isIn(user, *function_); }))
      mostAlignedFirst.emplace(variable->getAlign().valueOrOne(), variable);
  }
  uint64_t end = 0;
  for (const auto& [alignment, variable] : mostAlignedFirst) {
    const uint64_t offset = alignTo(end, alignment);
    localOffsets_[variable->getName()] = offset;
    end = offset + function_->getDataLayout().getTypeAllocSize(variable->getValueType());
  }
  info_.localBytes = std::min<uint64_t>(end, UINT32_MAX);
}

void KernelEntry::describeBuffers(bool synchronizes) {
  for (ArgumentInfo& argument : info_.arguments) {
    if (argument.kind != Kind::Buffer) continue;
    Argument& pointer = *parameters_.at(argument.offset);
    argument.neverWritten |= pointer.onlyReadsMemory();
    // Only pointers into shared virtual memory are less aligned, and with any of those no buffers count as distinct.
    if (known_.distinctBuffers) pointer.addAttr(Attribute::getWithAlignment(pointer.getContext(), kWidestType));
    // What is alone and never written goes through the read-only cache. What is written, others may be waiting for.
    const bool isAlone = known_.distinctBuffers || (argument.typeQualifier & CL_KERNEL_ARG_TYPE_RESTRICT);
    if (isAlone && (argument.neverWritten || !synchronizes)) pointer.addAttr(Attribute::NoAlias);
  }
}

void KernelEntry::placeLocalVariables() {
  Module& module = *function_->getParent();
  for (const auto& [name, offset] : localOffsets_) {
    GlobalVariable* variable = module.getNamedGlobal(name);
    if (!variable) continue;
    convertUsersOfConstantsToInstructions(variable, function_);
    IRBuilder<> ir(module.getContext());
    variable->replaceUsesWithIf(ir.CreatePtrAdd(localBlock(module), ir.getInt64(offset)),
                                [&](const Use& use) { return isIn(use.getUser(), *function_); });
  }
}

}  // namespace moorea::nvptx
