#pragma once

#include <llvm/ADT/SmallVector.h>

#include <optional>

#include "codegen/cpu/vectorizer/access_groups.h"

namespace moorea::cpu {

/// A block's instructions, without its terminator, in an order that lets those in the middle run item by item.
struct SerialBlock {
  llvm::SmallVector<llvm::Instruction*> before;
  llvm::SmallVector<llvm::Instruction*> serial;   ///< The memory accesses, and what leads from one to another.
  llvm::SmallVector<llvm::Instruction*> results;  ///< The accesses whose values are wanted afterwards.
  llvm::SmallVector<llvm::Instruction*> after;    ///< What follows from those, some of it for the second time.
};

/// Nothing, unless the block does so little besides scattering that a loop over its active items beats vectors.
std::optional<SerialBlock> planSerialBlock(llvm::BasicBlock& block, const ShapeAnalysis& shapes,
                                           const AccessGroups& accesses);

}  // namespace moorea::cpu
