// What lets several atomic updates be made as one.
#pragma once

#include <llvm/IR/Instructions.h>

namespace moorea::cpu {

/// The operand that changes nothing, for the integer operations whose order does not matter.
inline std::optional<llvm::APInt> neutralOperand(llvm::AtomicRMWInst::BinOp operation, unsigned bits) {
  using Atomic = llvm::AtomicRMWInst;
  switch (operation) {
    case Atomic::Add:
    case Atomic::Sub:
    case Atomic::Or:
    case Atomic::Xor:
    case Atomic::UMax: return llvm::APInt::getZero(bits);
    case Atomic::And:
    case Atomic::UMin: return llvm::APInt::getAllOnes(bits);
    case Atomic::Max: return llvm::APInt::getSignedMinValue(bits);
    case Atomic::Min: return llvm::APInt::getSignedMaxValue(bits);
    default: return std::nullopt;
  }
}

/// How two operands of `operation` combine: amounts that are to be subtracted add up.
inline llvm::AtomicRMWInst::BinOp accumulating(llvm::AtomicRMWInst::BinOp operation) {
  return operation == llvm::AtomicRMWInst::Sub ? llvm::AtomicRMWInst::Add : operation;
}

}  // namespace moorea::cpu
