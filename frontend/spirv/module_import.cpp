#include "frontend/spirv/module_import.h"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "device/abi/error.h"
#include "frontend/address_spaces.h"
#include "frontend/spirv/builtin_shims.h"

using namespace llvm;

namespace moorea::spirv {
namespace {

/// Renumbers SPIR's address spaces in types.
class TargetTypes : public ValueMapTypeRemapper {
 public:
  explicit TargetTypes(const DataLayout& layout)
      : spaces_{layout.getAllocaAddrSpace(), space::kGlobal, space::kConstant, space::kLocal, space::kGeneric} {}

  unsigned spaceFor(unsigned spir) const {
    require(spir < spaces_.size(), CL_BUILD_PROGRAM_FAILURE,
            "the SPIR-V uses a storage class that OpenCL does not have");
    return spaces_[spir];
  }

  Type* remapType(Type* type) override {
    if (Type* known = known_.lookup(type)) return known;
    Type* mapped = rebuild(type);
    return known_[type] = mapped;
  }

 private:
  Type* rebuild(Type* type) {
    if (type->isPointerTy()) return PointerType::get(type->getContext(), spaceFor(type->getPointerAddressSpace()));
    SmallVector<Type*> parts;
    for (Type* part : type->subtypes()) parts.push_back(remapType(part));
    if (ArrayRef(parts) == type->subtypes()) return type;
    if (auto* record = dyn_cast<StructType>(type))
      return StructType::get(type->getContext(), parts, record->isPacked());
    if (auto* function = dyn_cast<FunctionType>(type))
      return FunctionType::get(parts[0], ArrayRef(parts).drop_front(), function->isVarArg());
    if (auto* vector = dyn_cast<VectorType>(type)) return VectorType::get(parts[0], vector);
    return ArrayType::get(parts[0], type->getArrayNumElements());
  }

  std::array<unsigned, 5> spaces_;
  DenseMap<Type*, Type*> known_;
};

// Images and events are pointers to the translator, but not always in the space that the target has them in.
Value* convert(IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType() == type || type->isVoidTy()) return value;
  if (value->getType()->isPointerTy()) value = builder.CreatePtrToInt(value, builder.getInt64Ty());
  if (type->isPointerTy()) return builder.CreateIntToPtr(value, type);
  return value->getType()->isIntOrIntVectorTy() && type->isIntOrIntVectorTy() ? builder.CreateZExtOrTrunc(value, type)
                                                                              : builder.CreateBitCast(value, type);
}

void defineByShim(Function& builtin, Function& shim) {
  IRBuilder<> builder(BasicBlock::Create(builtin.getContext(), "", &builtin));
  SmallVector<Value*> arguments;
  for (const auto& [given, wanted] : zip(builtin.args(), shim.args()))
    arguments.push_back(convert(builder, &given, wanted.getType()));
  CallInst* call = builder.CreateCall(&shim, arguments);
  call->setAttributes(shim.getAttributes().removeFnAttributes(shim.getContext()));
  builder.CreateRet(builtin.getReturnType()->isVoidTy() ? nullptr : convert(builder, call, builtin.getReturnType()));
  for (Function* function : {&builtin, &shim}) {
    function->setLinkage(Function::InternalLinkage);
    function->addFnAttr(Attribute::AlwaysInline);
  }
}

// Reflection expects an entry for each argument in each of these.
void completeArgumentInfo(Function& kernel) {
  LLVMContext& context = kernel.getContext();
  for (const char* subject :
       {"kernel_arg_name", "kernel_arg_type", "kernel_arg_base_type", "kernel_arg_access_qual", "kernel_arg_type_qual"})
    if (const MDNode* given = kernel.getMetadata(subject); !given || given->getNumOperands() != kernel.arg_size())
      kernel.setMetadata(subject,
                         MDNode::get(context, SmallVector<Metadata*>(kernel.arg_size(), MDString::get(context, ""))));
}

void limitGroupSize(Function& kernel) {
  uint64_t required = 0;
  if (const MDNode* sizes = kernel.getMetadata("reqd_work_group_size")) {
    required = 1;
    for (const MDOperand& size : sizes->operands()) required *= mdconst::extract<ConstantInt>(size)->getZExtValue();
  }
  kernel.addFnAttr("amdgpu-flat-work-group-size", required ? concat(required, ',', required) : "1,256");
}

class Importer {
 public:
  Importer(Module& from, Module& to, const BuildOptions& options)
      : from_(from), to_(to), options_(options), types_(to.getDataLayout()), onAmd_(to.getTargetTriple().isAMDGCN()) {}

  void run() {
    StripDebugInfo(from_);
    if (onAmd_) mapNullPointers();
    for (GlobalVariable& variable : from_.globals()) declare(variable);
    for (Function& function : from_) declare(function);
    for (GlobalVariable& variable : from_.globals())
      if (variable.hasInitializer())
        cast<GlobalVariable>(values_[&variable])
            ->setInitializer(MapValue(variable.getInitializer(), values_, RF_None, &types_));
    for (Function& function : from_) define(function);
    for (Function& function : make_early_inc_range(to_))
      if (const std::optional<Function*> renamed = Intrinsic::remangleIntrinsicFunction(&function)) {
        function.replaceAllUsesWith(*renamed);
        function.eraseFromParent();
      }
    if (NamedMDNode* units = to_.getNamedMetadata("llvm.dbg.cu"); units && units->getNumOperands() == 0)
      units->eraseFromParent();
  }

 private:
  // Zero is an address in local and private memory.
  void mapNullPointers() {
    for (const unsigned spir : {0, 3}) {
      auto* type = PointerType::get(to_.getContext(), spir);
      values_[ConstantPointerNull::get(type)] = ConstantExpr::getAddrSpaceCast(
          ConstantPointerNull::get(PointerType::get(to_.getContext(), space::kGeneric)), types_.remapType(type));
    }
  }

  void declare(GlobalVariable& variable) {
    if (variable.isDeclaration() && variable.use_empty()) return;
    const unsigned home = types_.spaceFor(variable.getAddressSpace());
    auto* copy =
        new GlobalVariable(types_.remapType(variable.getValueType()), variable.isConstant() || home == space::kConstant,
                           variable.getLinkage(), nullptr, variable.getName(), GlobalValue::NotThreadLocal, home);
    copy->setAlignment(variable.getAlign().value_or(from_.getDataLayout().getABITypeAlign(variable.getValueType())));
    to_.insertGlobalVariable(copy);
    values_[&variable] = copy;
  }

  void declare(Function& function) {
    if (function.isDeclaration() && function.use_empty()) return;
    auto* type = cast<FunctionType>(types_.remapType(function.getFunctionType()));
    // What stands in for a builtin must not take the name of the library's.
    const bool isRenamed = to_.getFunction(shimName(function)) || function.hasKernelCallingConv();
    Function* copy = Function::Create(type, function.getLinkage(),
                                      isRenamed ? "__spirv." + function.getName() : function.getName(), to_);
    if (!function.isIntrinsic()) copy->setConvergent();
    values_[&function] = copy;
  }

  void define(Function& function) {
    auto* copy = cast_or_null<Function>(values_.lookup(&function));
    if (!copy) return;
    if (Function* shim = to_.getFunction(shimName(function))) return defineByShim(*copy, *shim);
    if (function.isDeclaration()) return;

    for (const auto& [given, made] : zip(function.args(), copy->args())) values_[&given] = &made;
    SmallVector<ReturnInst*> returns;
    CloneFunctionInto(copy, &function, values_, CloneFunctionChangeType::DifferentModule, returns, "", nullptr,
                      &types_);
    adjustSignature(*copy);
    for (Instruction& instruction : make_early_inc_range(instructions(*copy))) adjust(instruction);
    if (function.hasKernelCallingConv()) addEntry(*copy, function.getName());
  }

  void adjustSignature(Function& function) {
    function.setCallingConv(CallingConv::C);
    function.setConvergent();
    // These are hints, which producers put on every function of an unoptimised module.
    function.removeFnAttr(Attribute::NoInline);
    function.removeFnAttr(Attribute::OptimizeNone);
    for (const Argument& argument : function.args())
      for (const Attribute::AttrKind kind : {Attribute::ByVal, Attribute::StructRet})
        if (const Attribute typed = argument.getAttribute(kind); typed.isValid())
          function.addParamAttr(argument.getArgNo(),
                                Attribute::get(to_.getContext(), kind, types_.remapType(typed.getValueAsType())));
  }

  void adjust(Instruction& instruction) {
    if (auto* call = dyn_cast<CallInst>(&instruction)) {
      call->setCallingConv(CallingConv::C);
      call->setAttributes(call->getAttributes().removeFnAttributes(to_.getContext()));
    } else if (auto* variable = dyn_cast<AllocaInst>(&instruction);
               variable && isa<Constant>(variable->getArraySize())) {
      // The translator makes its temporaries wherever it needs them.
      BasicBlock& entry = variable->getFunction()->getEntryBlock();
      if (variable->getParent() != &entry) variable->moveBefore(entry.begin());
    } else if (isa<AddrSpaceCastInst>(instruction) && instruction.getType() == instruction.getOperand(0)->getType()) {
      instruction.replaceAllUsesWith(instruction.getOperand(0));
      instruction.eraseFromParent();
    } else if (isa<BinaryOperator>(instruction) && instruction.getType()->isFPOrFPVectorTy()) {
      allowLiberties(instruction);
    }
  }

  // Those that Clang gives the same operation in source.
  void allowLiberties(Instruction& arithmetic) const {
    FastMathFlags flags = arithmetic.getFastMathFlags();
    if (options_.relaxedMath) flags.setFast();
    if (from_.getNamedMetadata("opencl.enable.FP_CONTRACT") && arithmetic.getOpcode() != Instruction::FDiv)
      flags.setAllowContract();
    flags.setNoNaNs(false);
    flags.setNoInfs(false);
    arithmetic.copyFastMathFlags(flags);
    if (arithmetic.getOpcode() == Instruction::FDiv && arithmetic.getType()->getScalarType()->isFloatTy() &&
        !options_.correctlyRounded)
      arithmetic.setMetadata(LLVMContext::MD_fpmath, MDBuilder(to_.getContext()).createFPMath(2.5F));
  }

  void addEntry(Function& body, StringRef name) {
    SmallVector<Type*> parameters;
    for (const Argument& argument : body.args())
      parameters.push_back(onAmd_ && argument.hasByValAttr() ? PointerType::get(to_.getContext(), space::kConstant)
                                                             : argument.getType());
    Function& kernel = *Function::Create(FunctionType::get(body.getReturnType(), parameters, false),
                                         Function::ExternalLinkage, name, to_);
    kernel.setAttributes(body.getAttributes());
    kernel.setCallingConv(onAmd_ ? CallingConv::AMDGPU_KERNEL : CallingConv::PTX_Kernel);
    kernel.addFnAttr("uniform-work-group-size", options_.uniformGroups ? "true" : "false");
    kernel.copyMetadata(&body, 0);
    completeArgumentInfo(kernel);
    if (onAmd_) {
      kernel.setVisibility(Function::ProtectedVisibility);
      limitGroupSize(kernel);
    }

    IRBuilder<> builder(BasicBlock::Create(to_.getContext(), "", &kernel));
    SmallVector<Value*> arguments;
    for (Argument& argument : kernel.args()) arguments.push_back(receive(builder, argument));
    builder.CreateCall(&body, arguments)->setAttributes(body.getAttributes().removeFnAttributes(to_.getContext()));
    builder.CreateRetVoid();
    body.setLinkage(Function::InternalLinkage);
    body.addFnAttr(Attribute::AlwaysInline);
  }

  Value* receive(IRBuilder<>& builder, Argument& argument) const {
    constexpr Align kLargestAlignment = Align::Constant<128>();
    const auto* pointer = dyn_cast<PointerType>(argument.getType());
    if (pointer && pointer->getAddressSpace() == space::kLocal && !argument.getParamAlign())
      argument.addAttr(Attribute::getWithAlignment(to_.getContext(), kLargestAlignment));
    if (!onAmd_ || !argument.hasByValAttr()) return &argument;

    // An AMD kernel finds a struct in the kernarg segment, which it may not write.
    Type* record = argument.getParamByValType();
    argument.removeAttr(Attribute::ByVal);
    argument.addAttr(Attribute::getWithByRefType(to_.getContext(), record));
    AllocaInst* copy = builder.CreateAlloca(record);
    copy->setAlignment(std::max(copy->getAlign(), argument.getParamAlign().valueOrOne()));
    builder.CreateMemCpy(copy, copy->getAlign(), &argument, argument.getParamAlign(),
                         to_.getDataLayout().getTypeAllocSize(record));
    return copy;
  }

  Module& from_;
  Module& to_;
  const BuildOptions& options_;
  TargetTypes types_;
  ValueToValueMapTy values_;
  bool onAmd_;
};

}  // namespace

void importTranslated(Module& translated, Module& program, const BuildOptions& options) {
  Importer(translated, program, options).run();
}

}  // namespace moorea::spirv
