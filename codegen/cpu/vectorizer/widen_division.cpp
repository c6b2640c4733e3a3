// x86 has no vector integer division, so the dividend is multiplied by a floating-point reciprocal. That reciprocal is
// shared by all items with the same divisor, and is biased so that rounding errors can push only one way.
#include <llvm/IR/PatternMatch.h>

#include "codegen/cpu/vectorizer/division.h"
#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// A bias of 2^-n outweighs the roundings, yet adds less than 1 / divisor to the quotient of a number below 2^(n - 1).
constexpr double kFloatBias = 0x1p-20;
constexpr double kDoubleBias = 0x1p-50;
constexpr unsigned kMostBitsInOneStep = 48;

class Division {
 public:
  Division(IRBuilderBase& ir, unsigned opcode, Value* dividend, Value* divisor)
      : ir_(ir), opcode_(opcode), dividend_(ir.CreateFreeze(dividend)), divisor_(ir.CreateFreeze(divisor)) {}

  // Errs upward, too little to reach the next whole number.
  Value* inOneStep() {
    const bool isShort = divisor_->getType()->getScalarSizeInBits() <= 16;
    const bool isSigned = isSignedDivision(opcode_);
    Value* inverse = isShort ? reciprocal(divisor_, ir_.getFloatTy(), 1 + kFloatBias, isSigned)
                             : reciprocal(divisor_, ir_.getDoubleTy(), 1 + kDoubleBias, isSigned);
    Value* quotient = product(dividend_, inverse, isSigned);
    return wantsQuotient() ? quotient : ir_.CreateSub(dividend_, ir_.CreateMul(quotient, divisor_));
  }

  // Errs downward. The first step leaves a quotient below 2^16, and the second one of 0 or 1.
  Value* inThreeSteps() {
    Value* rest = magnitude(dividend_);
    Value* divisor = magnitude(divisor_);
    Value* inverse = reciprocal(divisor, ir_.getDoubleTy(), 1 - kDoubleBias, false);
    Value* quotient = Constant::getNullValue(rest->getType());
    for (int step = 0; step < 2; ++step) {
      Value* part = product(rest, inverse, false);
      rest = ir_.CreateSub(rest, ir_.CreateMul(part, divisor));
      quotient = ir_.CreateAdd(part, quotient);
    }
    if (!wantsQuotient())
      return withSignOf(ir_.CreateBinaryIntrinsic(Intrinsic::umin, rest, ir_.CreateSub(rest, divisor)), dividend_);
    quotient = ir_.CreateAdd(quotient, ir_.CreateZExt(ir_.CreateICmpUGE(rest, divisor), rest->getType()));
    return withSignOf(quotient, ir_.CreateXor(dividend_, divisor_));
  }

 private:
  bool wantsQuotient() const { return opcode_ == Instruction::SDiv || opcode_ == Instruction::UDiv; }

  Value* toReal(Value* value, Type* type, bool isSigned) {
    return ir_.CreateCast(isSigned ? Instruction::SIToFP : Instruction::UIToFP, value, type);
  }

  Value* reciprocal(Value* value, Type* real, double numerator, bool isSigned) {
    Type* type = value->getType()->getWithNewType(real);
    return ir_.CreateFDiv(ConstantFP::get(type, numerator), toReal(value, type, isSigned));
  }

  Value* product(Value* value, Value* factor, bool isSigned) {
    Value* real = ir_.CreateFMul(toReal(value, factor->getType(), isSigned), factor);
    return ir_.CreateFreeze(
        ir_.CreateCast(isSigned ? Instruction::FPToSI : Instruction::FPToUI, real, value->getType()));
  }

  Value* withSignOf(Value* value, Value* sign) {
    return isSignedDivision(opcode_) ? ir_.CreateSelect(ir_.CreateIsNeg(sign), ir_.CreateNeg(value), value) : value;
  }
  Value* magnitude(Value* value) { return withSignOf(value, value); }

  IRBuilderBase& ir_;
  unsigned opcode_;
  Value* dividend_;
  Value* divisor_;
};

}  // namespace

Value* widenDivision(GangBuilder& builder, const Instruction& division, unsigned index) {
  IRBuilder<>& ir = builder.ir;
  const unsigned bits = division.getType()->getIntegerBitWidth();
  const bool convertsLongs = bits == 64 && builder.gang.lanes >= kLanesWithScatters;
  // LLVM multiplies by the inverse of a constant, but has to take 64-bit lanes apart for that.
  if (!isRiskyDivision(division) &&
      (!convertsLongs || PatternMatch::match(division.getOperand(1), PatternMatch::m_Power2())))
    return nullptr;

  Value* dividend = builder.vector(division.getOperand(0), index);
  Value* divisor = builder.vector(division.getOperand(1), index);
  Division asReals(ir, division.getOpcode(), dividend, divisor);
  if (bits <= 32) return asReals.inOneStep();
  if (convertsLongs) return asReals.inThreeSteps();

  Value* large = ir.CreateLShr(ir.CreateOr(dividend, divisor), std::min(kMostBitsInOneStep, bits - 1));
  large =
      ir.CreateAnd(ir.CreateFreeze(ir.CreateIsNotNull(large)), builder.sharedMask(builder.shapes[&division], index));
  return builder.choose(
      ir.CreateNot(builder.any(large)), [&] { return Parts{asReals.inOneStep()}; },
      [&] { return Parts{createSafeDivision(ir, division.getOpcode(), dividend, divisor)}; })[0];
}

}  // namespace moorea::cpu
