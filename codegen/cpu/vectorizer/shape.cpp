// The rules by which each instruction turns the shapes of its operands into that of its result.
//
// Sums and constant multiples are exact in modular arithmetic. Extensions, masks and divisions are exact only when a
// run cannot straddle the boundary in question: in an aligned run of 16, `x & 63` keeps its step and `x >> 4` has none.
#include "codegen/cpu/vectorizer/shape.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <bit>

#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kAllZeros = 64;

// Not `a + b * factor`, which may overflow.
Step addMultiple(Step a, Step b, int64_t factor) {
  if (!a || !b) return std::nullopt;
  return static_cast<int64_t>(static_cast<uint64_t>(*a) + static_cast<uint64_t>(*b) * static_cast<uint64_t>(factor));
}

Shape addMultiple(const Shape& a, const Shape& b, int64_t factor) {
  Shape sum;
  for (size_t axis = 0; axis < 3; ++axis) sum.steps[axis] = addMultiple(a.steps[axis], b.steps[axis], factor);
  sum.likelyStep = addMultiple(a.likelyStep, b.likelyStep, factor);
  sum.zeros = std::min<unsigned>(a.zeros, b.zeros + std::countr_zero(static_cast<uint64_t>(factor)));
  return sum;
}

Shape multiple(const Shape& shape, int64_t factor) { return addMultiple({.zeros = kAllZeros}, shape, factor); }

// A vector has a copy for each place where it differs at all.
Shape normalized(Shape shape) {
  if (shape.isVector()) {
    for (Step& step : shape.steps)
      if (step != 0) step.reset();
    shape.zeros = 0;
  } else {
    shape.likelyStep = shape.steps[Shape::Lane];
  }
  return shape;
}

class Rules {
 public:
  Rules(const Instruction& instruction, const Gang& gang, function_ref<Shape(const Value*)> shapeOf)
      : instruction_(instruction), gang_(gang), shapeOf_(shapeOf) {}

  Shape result() const {
    if (isSubGroupCall(instruction_)) return subGroupCall();
    if (actsOncePerItem()) return Shape::varying();
    const Type* type = instruction_.getType();
    const unsigned bits = type->isPointerTy() ? 64 : type->isIntegerTy() ? type->getIntegerBitWidth() : 0;
    Shape shape = bits >= 8 && bits <= 64 ? arithmetic() : opaque();
    for (Step& step : shape.steps)
      if (step.value_or(0) != 0) step = SignExtend64(*step, bits);
    if (isCallTo(&instruction_, kAll)) return {};
    // Scalar work for each of many short runs costs more than one vector operation.
    if (gang_.runsPerVector() > 4 && !shape.steps[Shape::Row]) shape.steps[Shape::Lane].reset();
    return normalized(shape);
  }

 private:
  Shape operand(unsigned index) const { return shapeOf_(instruction_.getOperand(index)); }

  std::optional<int64_t> constantOperand() const {
    const auto* constant = dyn_cast<ConstantInt>(instruction_.getOperand(1));
    return constant ? constant->getValue().trySExtValue() : std::nullopt;
  }

  Shape subGroupCall() const {
    if (isCallTo(&instruction_, kLane)) return {.steps = {1, 0, 0}, .likelyStep = 1, .zeros = kAllZeros};
    if (isCallTo(&instruction_, kShuffle) && operand(1).steps[Shape::Lane] != 0) return Shape::varying();
    return {.steps = {0, std::nullopt, std::nullopt}};
  }

  bool actsOncePerItem() const {
    if (const auto* load = dyn_cast<LoadInst>(&instruction_)) return !load->isSimple() && !operand(0).isUniform();
    if (isa<StoreInst>(instruction_)) return !opaque().isUniform();
    if (isa<AllocaInst, AtomicRMWInst, AtomicCmpXchgInst>(instruction_)) return true;
    const auto* call = dyn_cast<CallInst>(&instruction_);
    if (!call) return false;
    if (!call->onlyReadsMemory() || call->isInlineAsm()) return true;
    // A call on behalf of a run with no active item would get arguments that no item has.
    return !isa<IntrinsicInst>(call) && !call->hasFnAttr(Attribute::Speculatable) && !isCallTo(call, kAll) &&
           !opaque().isUniform();
  }

  // For any function of the operands: equal operands give equal results.
  Shape opaque() const {
    Shape shape;
    for (const Value* value : instruction_.operand_values()) {
      const Shape input = shapeOf_(value);
      for (size_t axis = 0; axis < 3; ++axis)
        if (input.steps[axis] != 0) shape.steps[axis].reset();
      if (input.likelyStep != 0) shape.likelyStep.reset();
    }
    return shape;
  }

  Shape withLaneStep(Step step, unsigned zeros) const {
    Shape shape = opaque();
    shape.steps[Shape::Lane] = step;
    shape.zeros = zeros;
    return shape;
  }

  Shape probably(Step step) const {
    Shape shape = opaque();
    if (!shape.likelyStep) shape.likelyStep = step;
    return shape;
  }

  // The number of low bits in which the items of a run differ, if no carry ever leaves those bits.
  std::optional<unsigned> bitsWithinRun(const Shape& shape) const {
    const Step step = shape.steps[Shape::Lane];
    if (!step || *step < 0 || *step > INT32_MAX) return std::nullopt;
    const unsigned bits = std::bit_width(static_cast<uint64_t>(*step) * (gang_.runLength - 1));
    return bits <= shape.zeros ? std::optional(bits) : std::nullopt;
  }

  // Whether most runs of operand 0 lie within one multiple of `period`. An unknown period is taken to be long.
  bool mostRunsFit(std::optional<int64_t> period) const {
    const Step step = operand(0).likelyStep;
    return step && operand(1).likelyStep == 0 && (!period || *period / gang_.runLength >= std::max<int64_t>(*step, 1));
  }

  Shape arithmetic() const {
    switch (instruction_.getOpcode()) {
      case Instruction::Add: return addMultiple(operand(0), operand(1), 1);
      case Instruction::Sub: return addMultiple(operand(0), operand(1), -1);
      case Instruction::Mul: return product();
      case Instruction::Shl: return shiftLeft();
      case Instruction::LShr:
      case Instruction::AShr: return shiftRight();
      case Instruction::UDiv:
      case Instruction::SDiv: return quotient(constantOperand());
      case Instruction::URem:
      case Instruction::SRem: return remainder();
      case Instruction::And:
      case Instruction::Or:
      case Instruction::Xor: return bitwise();
      case Instruction::SExt:
      case Instruction::ZExt: return extension();
      case Instruction::Trunc:
      case Instruction::Freeze:
      case Instruction::PtrToInt:
      case Instruction::AddrSpaceCast: return operand(0);
      case Instruction::IntToPtr: return instruction_.getOperand(0)->getType()->isIntegerTy(64) ? operand(0) : opaque();
      case Instruction::GetElementPtr: return address();
      case Instruction::Select: return selection();
      case Instruction::Call: return call();
      default: return opaque();
    }
  }

  Shape product() const {
    if (const auto factor = constantOperand()) return multiple(operand(0), *factor);
    Shape shape = opaque();
    shape.zeros = std::min(kAllZeros, operand(0).zeros + operand(1).zeros);
    return shape;
  }

  std::optional<int64_t> powerOfShift() const {
    const auto count = constantOperand();
    return count && *count >= 0 && *count < 63 ? std::optional(int64_t{1} << *count) : std::nullopt;
  }

  Shape shiftLeft() const {
    const auto factor = powerOfShift();
    return factor ? multiple(operand(0), *factor) : opaque();
  }

  Shape shiftRight() const {
    const auto divisor = powerOfShift();
    const Step step = operand(0).likelyStep;
    // The second half of an extension that is written as two shifts.
    if (divisor && step.value_or(0) != 0 && *step % *divisor == 0) return probably(*step / *divisor);
    return quotient(divisor);
  }

  // Signed division rounds toward zero, which moves the boundaries of negative runs off the alignment.
  bool runsFitWithin(std::optional<int64_t> period) const {
    const auto bits = bitsWithinRun(operand(0));
    const bool isSigned =
        instruction_.getOpcode() == Instruction::SDiv || instruction_.getOpcode() == Instruction::SRem;
    return bits && !isSigned && period > 0 && std::cmp_greater_equal(std::countr_zero<uint64_t>(*period), *bits);
  }

  Shape quotient(std::optional<int64_t> divisor) const {
    if (runsFitWithin(divisor)) return withLaneStep(0, 0);
    return mostRunsFit(divisor) ? probably(0) : opaque();
  }

  Shape remainder() const {
    const auto divisor = constantOperand();
    if (runsFitWithin(divisor)) return withLaneStep(operand(0).steps[Shape::Lane], *bitsWithinRun(operand(0)));
    return mostRunsFit(divisor) ? probably(operand(0).likelyStep) : opaque();
  }

  Shape bitwise() const {
    const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction_);
    if (disjoint && disjoint->isDisjoint()) return addMultiple(operand(0), operand(1), 1);
    const auto constant = constantOperand();
    if (instruction_.getOpcode() == Instruction::Xor && constant == -1) return addMultiple({}, operand(0), -1);
    if (!constant) return followsOneOperand(0);

    const Shape input = operand(0);
    const bool isAnd = instruction_.getOpcode() == Instruction::And;
    const unsigned constantZeros = std::countr_zero(static_cast<uint64_t>(*constant));
    const unsigned zeros = isAnd ? std::max(input.zeros, constantZeros) : std::min(input.zeros, constantZeros);
    const auto stepAfter = [&](Step step, unsigned bits) -> Step {
      const uint64_t changing = maskTrailingOnes<uint64_t>(bits);
      if ((*constant & changing) == (isAnd ? changing : 0)) return step;
      return isAnd && (*constant & changing) == 0 ? Step(0) : std::nullopt;
    };
    if (const auto bits = bitsWithinRun(input)) return withLaneStep(stepAfter(input.steps[Shape::Lane], *bits), zeros);
    if (input.likelyStep.value_or(0) <= 0) return opaque();
    return probably(
        stepAfter(input.likelyStep, std::bit_width<uint64_t>(*input.likelyStep * uint64_t{gang_.runLength - 1})));
  }

  // For a clamp, a mask and the like, which usually leave the one operand that changes as it is.
  Shape followsOneOperand(unsigned first) const {
    const Step a = operand(first).likelyStep;
    const Step b = operand(first + 1).likelyStep;
    return probably(a == 0 || a == b ? b : b == 0 ? a : std::nullopt);
  }

  Shape extension() const {
    const Value* source = instruction_.getOperand(0);
    const Shape input = operand(0);
    if (isa<Argument>(source)) return input;  // Ids are far from wrapping.
    const auto bits = bitsWithinRun(input);
    const unsigned width = source->getType()->getScalarSizeInBits();
    if (bits && *bits < width) return withLaneStep(input.steps[Shape::Lane], input.zeros);
    return width >= 16 ? probably(input.likelyStep) : opaque();
  }

  Shape address() const {
    SmallMapVector<Value*, APInt, 4> scales;
    APInt constant(64, 0);
    if (!cast<GEPOperator>(instruction_).collectOffset(instruction_.getDataLayout(), 64, scales, constant))
      return opaque();
    Shape shape = operand(0);
    for (const auto& [index, scale] : scales) {
      if (!index->getType()->isIntegerTy(64)) return opaque();
      shape = addMultiple(shape, shapeOf_(index), scale.getSExtValue());
    }
    shape.zeros = 0;
    return shape;
  }

  Shape selection() const {
    Shape shape = meet(operand(1), operand(2));
    for (size_t axis = 0; axis < 3; ++axis)
      if (operand(0).steps[axis] != 0) shape.steps[axis].reset();
    // A choice between two steady values is as steady as its condition, of which nothing is known.
    const Step followed = followsOneOperand(1).likelyStep;
    shape.likelyStep = followed == 0 ? opaque().likelyStep : followed;
    return shape;
  }

  Shape call() const {
    if (isa<MinMaxIntrinsic>(instruction_)) return followsOneOperand(0);
    if (const auto* saturating = dyn_cast<SaturatingInst>(&instruction_))
      return probably(addMultiple(operand(0).likelyStep, operand(1).likelyStep,
                                  saturating->getBinaryOp() == Instruction::Add ? 1 : -1));
    if (!isCallTo(&instruction_, kOffset)) return opaque();
    Shape shape = operand(0);
    const std::array<int64_t, 3> counts{gang_.runLength, gang_.columns, gang_.rows};
    for (size_t axis = 0; axis < 3; ++axis)
      if (std::abs(shape.steps[axis].value_or(0)) * counts[axis] > kOffsetSlack / 4) shape.steps[axis].reset();
    return shape;
  }

  const Instruction& instruction_;
  const Gang& gang_;
  function_ref<Shape(const Value*)> shapeOf_;
};

}  // namespace

Shape Shape::linear(const Gang& gang, int64_t xStep, int64_t yStep, unsigned zeros) {
  return normalized({.steps = {gang.runLength > 1 ? xStep : 0, gang.columns > 1 ? xStep * gang.runLength : 0,
                               gang.rows > 1 ? yStep : 0},
                     .zeros = zeros});
}

Step Shape::vectorStep(const Gang& gang) const {
  if (gang.runsPerVector() == 1 || isVector()) return steps[Lane];
  if (gang.runLength == 1) return steps[Row];
  return addMultiple(0, steps[Lane], gang.runLength) == steps[Row] ? steps[Lane] : std::nullopt;
}

Shape meet(const Shape& a, const Shape& b) {
  Shape shape = a;
  for (size_t axis = 0; axis < 3; ++axis)
    if (a.steps[axis] != b.steps[axis]) shape.steps[axis].reset();
  if (a.likelyStep != b.likelyStep) shape.likelyStep.reset();
  shape.zeros = std::min(a.zeros, b.zeros);
  return normalized(shape);
}

Shape resultShape(const Instruction& instruction, const Gang& gang, function_ref<Shape(const Value*)> shapeOf) {
  return Rules(instruction, gang, shapeOf).result();
}

}  // namespace moorea::cpu
