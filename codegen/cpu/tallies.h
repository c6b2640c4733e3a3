#pragma once

#include <llvm/IR/IRBuilder.h>

#include "device/abi/compiler_protocol.h"

namespace moorea::cpu {

/// A small buffer that a kernel only accumulates into with atomics, as a histogram's bins.
///
/// Nothing in the launch can see its values, so each thread counts in a copy of its own with plain operations, and
/// merges that into the buffer when it has run its groups.
struct Tally {
  uint32_t argumentOffset;
  uint64_t offset;  ///< Of the copy, from the item function's kTallies.
  uint64_t bytes;
  llvm::AtomicRMWInst::BinOp operation;
  llvm::IntegerType* type;
};

/// Points an item function's atomics at the copies, and gives them the single-thread scope.
std::vector<Tally> redirectTallies(llvm::Function& item, const KernelInfo& info, const Specialization& known);

void clearTally(llvm::IRBuilderBase& ir, const Tally& tally, llvm::Value* copies);
void mergeTally(llvm::IRBuilderBase& ir, const Tally& tally, llvm::Value* copies, llvm::Value* kernarg);

}  // namespace moorea::cpu
