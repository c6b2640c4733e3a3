#include "codegen/cpu/item_function.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <map>

#include "codegen/cpu/vectorizer/markers.h"
#include "device/abi/cpu_abi.h"
#include "device/abi/error.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

Function* declareItem(Function& kernel, const KernelInfo& info, const Specialization& known) {
  IRBuilder<> ir(kernel.getContext());
  SmallVector<Type*> parameters(kItemParameters, ir.getInt32Ty());
  parameters[kKernarg] = ir.getPtrTy(kConstantSpace);
  parameters[kLocalMemory] = ir.getPtrTy(kLocalSpace);
  parameters[kPrivateFrame] = ir.getPtrTy();
  parameters[kTallies] = ir.getPtrTy(kGlobalSpace);
  if (known.large) std::fill_n(&parameters[kGlobalId], 3, ir.getInt64Ty());
  Function* item = Function::Create(FunctionType::get(ir.getVoidTy(), parameters, false), Function::InternalLinkage,
                                    "item", kernel.getParent());
  item->addFnAttrs(
      AttrBuilder(ir.getContext(), kernel.getAttributes().getFnAttrs()).removeAttribute(Attribute::Memory));
  item->addDereferenceableParamAttr(kKernarg, info.kernargSize);

  const auto bound = [&](unsigned parameter, uint64_t least, uint64_t end) {
    item->addParamAttr(
        parameter, Attribute::get(ir.getContext(), Attribute::Range, ConstantRange(APInt(32, least), APInt(32, end))));
  };
  for (unsigned parameter = 0; parameter < kItemParameters; ++parameter)
    item->addParamAttr(parameter, Attribute::NoUndef);
  for (unsigned dimension = 0; dimension < 3; ++dimension) {
    bound(kLocalId + dimension, 0, known.groupSize[0] ? known.groupSize[dimension] : kCpuMaxGroupSize);
    bound(kGroupSize + dimension, 1, kCpuMaxGroupSize + 1);
    if (known.large) continue;
    bound(kGlobalId + dimension, 0, kCpuSmallLimit);
    bound(kGroupId + dimension, 0, kCpuSmallLimit / std::max(1U, known.groupSize[dimension]) + 1);
  }
  return item;
}

Value* unpackArgument(IRBuilder<>& ir, Function& item, const Argument& parameter, const ArgumentInfo& info) {
  Value* place = ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), item.getArg(kKernarg), info.offset);
  if (Type* type = parameter.getParamByValType()) {
    AllocaInst* copy = ir.CreateAlloca(type);
    copy->setAlignment(std::max(copy->getAlign(), parameter.getParamAlign().valueOrOne()));
    ir.CreateMemCpy(copy, copy->getAlign(), place, Align(info.alignment), info.size);
    return copy;
  }
  const bool isLocal = info.kind == ArgumentInfo::Kind::Local;
  LoadInst* value = ir.CreateAlignedLoad(isLocal ? ir.getInt32Ty() : parameter.getType(), place, Align(info.alignment));
  value->setMetadata(LLVMContext::MD_noundef, MDNode::get(ir.getContext(), {}));
  return isLocal ? ir.CreateInBoundsPtrAdd(item.getArg(kLocalMemory), ir.CreateZExt(value, ir.getInt64Ty())) : value;
}

// The library's rarely taken paths, which cost less to call lane by lane than to widen at every use.
bool staysOutOfLine(const Function& function) {
  return function.hasFnAttribute(Attribute::NoInline) && function.onlyReadsMemory() &&
         none_of(function.args(), [](const Argument& parameter) { return parameter.getType()->isPointerTy(); }) &&
         all_of(instructions(function), [](const Instruction& instruction) {
           const auto* call = dyn_cast<CallInst>(&instruction);
           const Function* callee = call ? call->getCalledFunction() : nullptr;
           return !callee || callee->isIntrinsic() ||
                  (!callee->isDeclaration() && callee->onlyReadsMemory() && staysOutOfLine(*callee));
         });
}

// Callers first, so that constant arguments prune a callee as it is copied.
void inlineEverything(CallBase& root) {
  SmallVector<CallBase*> calls{&root};
  while (!calls.empty()) {
    CallBase* call = calls.pop_back_val();
    Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || (call != &root && staysOutOfLine(*callee))) continue;
    // LLVM would let a restrict pointer's accesses cross barriers. addAliasScopes() says what is safe.
    for (Argument& parameter : callee->args()) {
      parameter.removeAttr(Attribute::NoAlias);
      call->removeParamAttr(parameter.getArgNo(), Attribute::NoAlias);
    }
    InlineFunctionInfo inlined;
    const InlineResult result = InlineFunction(*call, inlined, false, nullptr, false);
    if (!result.isSuccess())
      fail(CL_BUILD_PROGRAM_FAILURE, "cannot inline '", callee->getName().str(), "': ", result.getFailureReason());
    calls.append(inlined.InlinedCallSites.begin(), inlined.InlinedCallSites.end());
  }
}

Value* answerQuery(IRBuilder<>& ir, CallInst& call, const KernelInfo& info, const Specialization& known) {
  Function& item = *call.getFunction();
  if (isCallTo(&call, "__moorea_hidden_arguments"))
    return ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), item.getArg(kKernarg), *info.hiddenOffset);

  constexpr std::pair<StringLiteral, ItemParameter> kQueries[] = {{"__moorea_local_id", kLocalId},
                                                                  {"__moorea_global_id", kGlobalId},
                                                                  {"__moorea_group_id", kGroupId},
                                                                  {"__moorea_local_size", kGroupSize}};
  const auto* query = find_if(kQueries, [&](const auto& entry) { return isCallTo(&call, entry.first); });
  if (query == std::end(kQueries)) return nullptr;
  const auto along = [&](unsigned dimension) -> Value* {
    if (query->second == kGroupSize && known.groupSize[0]) return ir.getInt32(known.groupSize[dimension]);
    return ir.CreateZExt(item.getArg(query->second + dimension), call.getType());
  };
  // The library asks with literals, but its optimiser may have merged the calls.
  Value* answer = along(0);
  for (unsigned dimension = 1; dimension < 3; ++dimension)
    answer = ir.CreateSelect(ir.CreateICmpEQ(call.getArgOperand(0), ir.getInt32(dimension)), along(dimension), answer);
  return answer;
}

void findLocalVariables(Value* value, SmallSetVector<GlobalVariable*, 8>& found) {
  if (auto* variable = dyn_cast<GlobalVariable>(value); variable && variable->getAddressSpace() == kLocalSpace)
    found.insert(variable);
  else if (isa<ConstantExpr, ConstantAggregate>(value))
    for (Value* operand : cast<Constant>(value)->operands()) findLocalVariables(operand, found);
}

// Before optimisation, so that every specialisation agrees on where the dynamic part starts.
void layOutLocalVariables(ItemFunction& item) {
  SmallSetVector<GlobalVariable*, 8> found;
  for (Instruction& instruction : instructions(*item.function))
    for (Value* operand : instruction.operands()) findLocalVariables(operand, found);
  const DataLayout& layout = item.function->getDataLayout();
  std::multimap<Align, GlobalVariable*, std::greater<>> mostAlignedFirst;
  for (GlobalVariable* variable : found)
    mostAlignedFirst.emplace(layout.getValueOrABITypeAlignment(variable->getAlign(), variable->getValueType()),
                             variable);
  for (const auto& [alignment, variable] : mostAlignedFirst) {
    const uint64_t offset = alignTo(item.localBytes, alignment);
    item.localVariables[variable] = offset;
    item.localBytes = offset + layout.getTypeAllocSize(variable->getValueType());
  }
}

}  // namespace

ItemFunction makeItemFunction(Function& kernel, const KernelInfo& info, const Specialization& known,
                              unsigned subGroupSize) {
  ItemFunction item{declareItem(kernel, info, known)};
  IRBuilder<> ir(BasicBlock::Create(kernel.getContext(), "", item.function));
  SmallVector<Value*> arguments;
  for (const auto [parameter, argument] : zip_equal(kernel.args(), info.arguments))
    arguments.push_back(unpackArgument(ir, *item.function, parameter, argument));
  CallInst* call = ir.CreateCall(&kernel, arguments);
  ir.CreateRetVoid();
  inlineEverything(*call);

  for (Instruction& instruction : make_early_inc_range(instructions(*item.function))) {
    ir.SetInsertPoint(&instruction);
    Value* answer = isa<CallInst>(instruction) ? answerQuery(ir, cast<CallInst>(instruction), info, known) : nullptr;
    const bool asksSubGroupSize = isCallTo(&instruction, "__moorea_max_sub_group_size");
    if (asksSubGroupSize) answer = ir.getInt32(subGroupSize);
    item.usesSubGroups |= asksSubGroupSize || isSubGroupCall(instruction);
    if (!answer) continue;
    instruction.replaceAllUsesWith(answer);
    instruction.eraseFromParent();
  }
  layOutLocalVariables(item);
  return item;
}

const ArgumentInfo* argumentLoadedBy(const Value* value, const KernelInfo& info) {
  const auto* load = dyn_cast<LoadInst>(value);
  APInt offset(64, 0);
  if (!load || load->getPointerOperand()->stripAndAccumulateConstantOffsets(load->getDataLayout(), offset, true) !=
                   load->getFunction()->getArg(kKernarg))
    return nullptr;
  const auto found = std::ranges::find(info.arguments, offset.getZExtValue(), &ArgumentInfo::offset);
  return found == info.arguments.end() || found->kind == ArgumentInfo::Kind::Value ? nullptr : &*found;
}

void placeLocalVariables(const ItemFunction& item) {
  Function& function = *item.function;
  for (const auto& [variable, offset] : item.localVariables) {
    convertUsersOfConstantsToInstructions(variable, &function);
    IRBuilder<> ir(&function.getEntryBlock(), function.getEntryBlock().begin());
    Value* place = ir.CreateConstInBoundsGEP1_64(ir.getInt8Ty(), function.getArg(kLocalMemory), offset);
    variable->replaceUsesWithIf(place, [&](const Use& use) {
      return isa<Instruction>(use.getUser()) && cast<Instruction>(use.getUser())->getFunction() == &function;
    });
  }
}

}  // namespace moorea::cpu
