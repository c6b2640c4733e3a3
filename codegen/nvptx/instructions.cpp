#include "codegen/nvptx/instructions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include <numbers>

#include "device/abi/nvptx_abi.h"
#include "device/abi/text.h"
#include "frontend/address_spaces.h"

using namespace llvm;

namespace moorea::nvptx {
namespace {

using Builder = IRBuilder<>;
using Operands = ArrayRef<Value*>;
using Expansion = Value* (*)(Builder&, Operands);

void replace(Instruction& instruction, Value* value) {
  instruction.replaceAllUsesWith(value);
  instruction.eraseFromParent();
}

template <Intrinsic::ID kId>
Value* onFloats(Builder& ir, Operands x) {
  return ir.CreateIntrinsic(ir.getFloatTy(), kId, x);
}

Value* times(Builder& ir, Value* x, double factor) { return ir.CreateFMul(x, ConstantFP::get(x->getType(), factor)); }

constexpr Expansion kExp2 = onFloats<Intrinsic::nvvm_ex2_approx_ftz>;
constexpr Expansion kLog2 = onFloats<Intrinsic::nvvm_lg2_approx_ftz_f>;
constexpr Expansion kSin = onFloats<Intrinsic::nvvm_sin_approx_ftz_f>;
constexpr Expansion kCos = onFloats<Intrinsic::nvvm_cos_approx_ftz_f>;
constexpr Expansion kDivide = onFloats<Intrinsic::nvvm_div_approx_ftz_f>;
constexpr double kLog2Of10 = std::numbers::ln10 / std::numbers::ln2;

/// Defines native_NAME, and NAME too under relaxed math if its rules allow.
struct Approximation {
  StringLiteral name;
  Expansion expand;
  bool servesRelaxedMath = false;
};

constexpr Approximation kApproximations[] = {
    {"recip", onFloats<Intrinsic::nvvm_rcp_approx_ftz_f>},
    {"divide", kDivide},
    {"sqrt", onFloats<Intrinsic::nvvm_sqrt_approx_ftz_f>},
    {"rsqrt", onFloats<Intrinsic::nvvm_rsqrt_approx_ftz_f>, true},
    {"sin", kSin, true},
    {"cos", kCos, true},
    {"tan", [](Builder& ir, Operands x) { return kDivide(ir, {kSin(ir, x), kCos(ir, x)}); }},
    {"exp2", kExp2, true},
    {"exp", [](Builder& ir, Operands x) { return kExp2(ir, times(ir, x[0], std::numbers::log2e)); }, true},
    {"exp10", [](Builder& ir, Operands x) { return kExp2(ir, times(ir, x[0], kLog2Of10)); }, true},
    {"log2", kLog2, true},
    {"log", [](Builder& ir, Operands x) { return times(ir, kLog2(ir, x), std::numbers::ln2); }, true},
    {"log10", [](Builder& ir, Operands x) { return times(ir, kLog2(ir, x), 1 / kLog2Of10); }},
    {"powr", [](Builder& ir, Operands x) { return kExp2(ir, ir.CreateFMul(x[1], kLog2(ir, x[0]))); }},
};

// A program may define a function of the same name, and only calls of the library's have this attribute.
bool isFromLibrary(const Function& function) {
  return any_of(function.users(),
                [](const User* user) { return isa<CallInst>(user) && cast<CallInst>(user)->isNoBuiltin(); });
}

void redefine(Module& module, std::string_view name, Expansion expand) {
  for (const char* parameters : {"f", "ff"}) {
    Function* builtin = module.getFunction(concat("_Z", name.size(), name, parameters));
    if (!builtin || !isFromLibrary(*builtin)) continue;
    builtin->dropAllReferences();
    Builder ir(BasicBlock::Create(module.getContext(), "", builtin));
    ir.CreateRet(expand(ir, SmallVector<Value*>(make_pointer_range(builtin->args()))));
  }
}

Value* activeLanes(Builder& ir) { return ir.CreateIntrinsic(Intrinsic::nvvm_activemask, {}); }

template <Intrinsic::ID kId>
Value* directly(Builder& ir, Operands x) {
  return ir.CreateIntrinsic(kId, x);
}

struct Primitive {
  StringLiteral name;
  Expansion expand;
  bool ordersMemory = false;
};

constexpr Primitive kPrimitives[] = {
    {"__moorea_barrier",
     [](Builder& ir, Operands) { return directly<Intrinsic::nvvm_barrier_cta_sync_aligned_all>(ir, ir.getInt32(0)); },
     true},
    {"__moorea_sub_group_barrier",
     [](Builder& ir, Operands) { return directly<Intrinsic::nvvm_bar_warp_sync>(ir, ir.getInt32(UINT32_MAX)); }, true},
    {"__moorea_max_sub_group_size", [](Builder& ir, Operands) -> Value* { return ir.getInt32(kNvptxWarpSize); }},
    {"__moorea_lane", directly<Intrinsic::nvvm_read_ptx_sreg_laneid>},
    {"__moorea_ballot",
     [](Builder& ir, Operands x) {
       return ir.CreateZExt(directly<Intrinsic::nvvm_vote_ballot_sync>(ir, {activeLanes(ir), x[0]}), ir.getInt64Ty());
     }},
    {"__moorea_shuffle",
     [](Builder& ir, Operands x) {
       return directly<Intrinsic::nvvm_shfl_sync_idx_i32>(
           ir, {activeLanes(ir), x[0], x[1], ir.getInt32(kNvptxWarpSize - 1)});
     }},
    {"__moorea_is_local", directly<Intrinsic::nvvm_isspacep_shared>},
    {"__moorea_is_private", directly<Intrinsic::nvvm_isspacep_local>},
};

/// Gives the global pointer that a constant pointer stands for, keeping the arithmetic that formed it.
class GlobalTwins {
 public:
  Value* of(Value* pointer) {
    if (Value* known = twins_.lookup(pointer)) return known;
    Value* twin = make(pointer);
    return twins_[pointer] = twin;
  }

 private:
  Value* make(Value* pointer) {
    Builder ir(pointer->getContext());
    if (auto* instruction = dyn_cast<Instruction>(pointer))
      ir.SetInsertPoint(instruction->getInsertionPointAfterDef().value());
    else if (auto* parameter = dyn_cast<Argument>(pointer))
      ir.SetInsertPointPastAllocas(parameter->getParent());
    Type* type = ir.getPtrTy(space::kGlobal);

    if (auto* step = dyn_cast<GEPOperator>(pointer))
      return ir.CreateGEP(step->getSourceElementType(), of(step->getPointerOperand()),
                          SmallVector<Value*>(step->indices()), "", step->getNoWrapFlags());
    if (Operator::getOpcode(pointer) == Instruction::IntToPtr)
      if (auto* number = dyn_cast<PtrToIntOperator>(cast<User>(pointer)->getOperand(0));
          number && number->getPointerOperandType() == type)
        return number->getPointerOperand();
    return ir.CreateIntToPtr(ir.CreatePtrToInt(pointer, ir.getInt64Ty()), type);
  }

  DenseMap<Value*, Value*> twins_;
};

void moveToGlobalMemory(GlobalVariable& variable) {
  auto* twin = new GlobalVariable(variable.getValueType(), true, variable.getLinkage(), variable.getInitializer(), "",
                                  GlobalValue::NotThreadLocal, space::kGlobal);
  variable.getParent()->insertGlobalVariable(twin);
  twin->setAlignment(variable.getAlign());
  twin->takeName(&variable);
  Constant* number = ConstantExpr::getPtrToInt(twin, Type::getInt64Ty(twin->getContext()));
  variable.replaceAllUsesWith(ConstantExpr::getIntToPtr(number, variable.getType()));
  variable.eraseFromParent();
}

bool isConstantPointer(const Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == space::kConstant;
}

void readFromGlobalMemory(Instruction& instruction, GlobalTwins& twins) {
  if (auto* copy = dyn_cast<MemTransferInst>(&instruction); copy && isConstantPointer(copy->getRawSource())) {
    Builder(copy).CreateMemCpy(copy->getRawDest(), copy->getDestAlign(), twins.of(copy->getRawSource()),
                               copy->getSourceAlign(), copy->getLength(), copy->isVolatile());
    copy->eraseFromParent();
  } else if (auto* load = dyn_cast<LoadInst>(&instruction); load && isConstantPointer(load->getPointerOperand())) {
    load->setOperand(0, twins.of(load->getPointerOperand()));
    if (load->isSimple()) load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(load->getContext(), {}));
  } else if (isa<AddrSpaceCastInst>(instruction) && isConstantPointer(instruction.getOperand(0))) {
    Value* twin = twins.of(instruction.getOperand(0));
    replace(instruction, Builder(&instruction).CreateAddrSpaceCast(twin, instruction.getType()));
  }
}

// NVIDIA's compiler takes abs.s16 of -32768 to be 32768 when it is widened. This is an operation that LLVM will not
// narrow again.
Value* absoluteOfShort(Builder& ir, Operands x) {
  Value* wide =
      directly<Intrinsic::nvvm_sad_i>(ir, {ir.CreateSExt(x[0], ir.getInt32Ty()), ir.getInt32(0), ir.getInt32(0)});
  return ir.CreateTrunc(wide, x[0]->getType());
}

// For a choice between a number and a bound that keeps a NaN, such as x > 1 ? 1 : x.
template <Intrinsic::ID kId>
Value* bounded(Builder& ir, Operands x) {
  return ir.CreateBinaryIntrinsic(kId, x[1], x[2]);
}

Expansion boundingFormOf(SelectInst& choice) {
  Value* first = nullptr;
  Value* second = nullptr;
  const SelectPatternResult pattern = matchSelectPattern(&choice, first, second);
  const auto* bound = dyn_cast_or_null<ConstantFP>(second);
  if (!choice.getType()->isFloatTy() || !bound || bound->isZero() || pattern.NaNBehavior != SPNB_RETURNS_NAN ||
      !is_contained(choice.operand_values(), first) || !is_contained(choice.operand_values(), second))
    return nullptr;
  if (pattern.Flavor == SPF_FMINNUM) return bounded<Intrinsic::minimum>;
  return pattern.Flavor == SPF_FMAXNUM ? bounded<Intrinsic::maximum> : nullptr;
}

// Null if LLVM's own choice will do. The division and the root are within 2 ulps over the whole range.
Expansion betterFormOf(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  const Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
  const Type* type = instruction.getType()->getScalarType();
  if (id == Intrinsic::abs && type->isIntegerTy(16)) return absoluteOfShort;

  const auto* operation = dyn_cast<FPMathOperator>(&instruction);
  if (!operation || !type->isFloatTy() || operation->getFPAccuracy() < 2 || operation->hasApproxFunc()) return nullptr;
  const bool flushes = instruction.getFunction()->hasFnAttribute("denormal-fp-math-f32");
  if (instruction.getOpcode() == Instruction::FDiv)
    return flushes ? directly<Intrinsic::nvvm_div_full_ftz> : directly<Intrinsic::nvvm_div_full>;
  if (id == Intrinsic::sqrt)
    return flushes ? directly<Intrinsic::nvvm_sqrt_approx_ftz_f> : directly<Intrinsic::nvvm_sqrt_approx_f>;
  return nullptr;
}

// The suffix of PTX's `red`, if it has this operation.
std::optional<std::string> reductionFor(const AtomicRMWInst& update) {
  constexpr std::pair<AtomicRMWInst::BinOp, std::string_view> kNames[] = {
      {AtomicRMWInst::Add, "add.u"},  {AtomicRMWInst::Min, "min.s"},  {AtomicRMWInst::Max, "max.s"},
      {AtomicRMWInst::UMin, "min.u"}, {AtomicRMWInst::UMax, "max.u"}, {AtomicRMWInst::And, "and.b"},
      {AtomicRMWInst::Or, "or.b"},    {AtomicRMWInst::Xor, "xor.b"}};
  const unsigned bits = update.getType()->getScalarSizeInBits();
  for (const auto& [operation, name] : kNames)
    if (operation == update.getOperation() && bits >= 32) return concat(name, bits);
  return std::nullopt;
}

// A warp does not wait for a `red`. That reads nothing, though, so it cannot come before a fence that acquires.
void reduceWithoutWaiting(Function& function) {
  const auto mayFence = [](const Instruction& step) {
    return isa<FenceInst>(step) || (isa<CallInst>(step) && !isa<IntrinsicInst>(step) && step.mayWriteToMemory());
  };
  if (any_of(instructions(function), mayFence)) return;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* update = dyn_cast<AtomicRMWInst>(&instruction);
    if (!update || !update->use_empty() || update->getPointerAddressSpace() != space::kGlobal) continue;
    const std::optional<std::string> suffix = reductionFor(*update);
    if (!suffix) continue;
    Builder ir(update);
    auto* type = FunctionType::get(ir.getVoidTy(), {update->getPointerOperand()->getType(), update->getType()}, false);
    ir.CreateCall(InlineAsm::get(type, concat("red.global.", *suffix, " [$0], $1;"),
                                 update->getType()->isIntegerTy(64) ? "l,l,~{memory}" : "l,r,~{memory}", true),
                  {update->getPointerOperand(), update->getValOperand()});
    update->eraseFromParent();
  }
}

Value* applyToElements(Builder& ir, Expansion expand, Operands operands) {
  auto* type = dyn_cast<FixedVectorType>(operands[0]->getType());
  if (!type) return expand(ir, operands);
  Value* result = PoisonValue::get(type);
  for (uint64_t index = 0; index < type->getNumElements(); ++index) {
    SmallVector<Value*> elements;
    for (Value* operand : operands)
      if (operand->getType() == type) elements.push_back(ir.CreateExtractElement(operand, index));
    result = ir.CreateInsertElement(result, expand(ir, elements), index);
  }
  return result;
}

}  // namespace

void useTranscendentalUnit(Module& module, bool relaxedMath) {
  // With denormals, these two are within the 2 and 3 ulps that OpenCL asks.
  redefine(module, "rsqrt", onFloats<Intrinsic::nvvm_rsqrt_approx_f>);
  redefine(module, "exp2", onFloats<Intrinsic::nvvm_ex2_approx>);
  for (const auto& [name, expand, servesRelaxedMath] : kApproximations) {
    redefine(module, ("native_" + name).str(), expand);
    if (relaxedMath && servesRelaxedMath) redefine(module, name, expand);
  }
}

bool lowerSynchronization(Module& module) {
  bool synchronizes = false;
  for (const auto& [name, expand, ordersMemory] : kPrimitives) {
    Function* primitive = module.getFunction(name);
    if (!primitive) continue;
    synchronizes |= ordersMemory;
    for (User* user : make_early_inc_range(primitive->users())) {
      auto* call = cast<CallInst>(user);
      Builder ir(call);
      replace(*call, expand(ir, SmallVector<Value*>(call->args())));
    }
  }
  const SyncScope::ID card = module.getContext().getOrInsertSyncScopeID("device");
  for (Function& function : module) {
    for (Instruction& instruction : instructions(function)) {
      if (instruction.isAtomic()) setAtomicSyncScopeID(&instruction, card);
      synchronizes |= isa<FenceInst>(instruction);
    }
  }
  return synchronizes;
}

void moveConstantsToGlobalMemory(Module& module) {
  for (GlobalVariable& variable : make_early_inc_range(module.globals()))
    if (variable.getAddressSpace() == space::kConstant) moveToGlobalMemory(variable);
  GlobalTwins twins;
  for (Function& function : module)
    for (Instruction& instruction : make_early_inc_range(instructions(function)))
      readFromGlobalMemory(instruction, twins);
}

void chooseInstructions(Module& module, bool boundsKeepNans) {
  for (Function& function : module) {
    if (function.hasKernelCallingConv()) reduceWithoutWaiting(function);
    for (Instruction& instruction : make_early_inc_range(instructions(function))) {
      auto* choice = dyn_cast<SelectInst>(&instruction);
      const Expansion expand = choice && boundsKeepNans ? boundingFormOf(*choice) : betterFormOf(instruction);
      if (!expand) continue;
      const auto* call = dyn_cast<CallInst>(&instruction);
      const SmallVector<Value*> operands(call ? call->args() : std::as_const(instruction).operands());
      Builder ir(&instruction);
      replace(instruction, applyToElements(ir, expand, operands));
    }
  }
}

}  // namespace moorea::nvptx
