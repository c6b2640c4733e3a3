#pragma once

#include <llvm/IR/IRBuilder.h>

namespace moorea::cpu {

/// Whether this is an integer division or remainder that could trap.
inline bool isRiskyDivision(const llvm::Instruction& instruction) {
  if (!instruction.isIntDivRem()) return false;
  const auto* divisor = llvm::dyn_cast<llvm::Constant>(instruction.getOperand(1));
  if (divisor && divisor->getType()->isVectorTy()) divisor = divisor->getSplatValue();
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantInt>(divisor);
  return !number || number->isZero() || number->isMinusOne();
}

inline bool isSignedDivision(unsigned opcode) {
  return opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem;
}

/// Divides by 1 where the processor would trap. OpenCL leaves those results open, but allows no exception.
inline llvm::Value* createSafeDivision(llvm::IRBuilderBase& ir, unsigned opcode, llvm::Value* dividend,
                                       llvm::Value* divisor) {
  llvm::Type* type = divisor->getType();
  divisor = ir.CreateFreeze(divisor);
  llvm::Value* traps = ir.CreateIsNull(divisor);
  if (isSignedDivision(opcode)) {
    dividend = ir.CreateFreeze(dividend);
    llvm::Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = ir.CreateOr(traps, ir.CreateAnd(ir.CreateICmpEQ(dividend, least),
                                            ir.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type))));
  }
  return ir.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), dividend,
                        ir.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

}  // namespace moorea::cpu
