#pragma once

#include <llvm/IR/IRBuilder.h>

namespace moorea::cpu {

/// Computes how far pointers are from the root that they come from by steps, phi nodes and selects alone.
class PointerOffsets {
 public:
  explicit PointerOffsets(llvm::Value& root) : ir_(root.getContext()) { known_[&root] = ir_.getInt64(0); }

  /// An i64 number of bytes, available wherever the pointer is.
  llvm::Value* of(llvm::Value* pointer);

 private:
  llvm::IRBuilder<> ir_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> known_;
};

/// Where a phi node walks through one object, as for `*next++`, makes it carry the offset instead of the pointer.
void carryOffsetsInsteadOfPointers(llvm::Function& function);

}  // namespace moorea::cpu
