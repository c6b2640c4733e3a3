#pragma once

#include <llvm/IR/IRBuilder.h>

#include <set>
#include <string>

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

constexpr int64_t kLargestHarmlessAccess = 128;

/// One value per run or per vector of a gang.
using Parts = llvm::SmallVector<llvm::Value*, 8>;

/// What stayed scalar or slow, and why.
using Remarks = std::set<std::string>;

struct WideningOptions {
  Remarks& remarks;
  /// One gather or scatter is preferred to the many instructions that would beat it, since it compiles faster.
  bool smallCode = false;
  /// The lanes span rows and layers, which hides it if their addresses follow one another.
  bool triesContiguous = false;
};

/// The scalars inside a value of the one-item type `type`, or the vectors inside its wide form.
Parts leavesOf(llvm::IRBuilderBase& ir, llvm::Value* value, llvm::Type* type);
/// The inverse of leavesOf(). `result` is `type` or its wide form.
llvm::Value* assemble(llvm::IRBuilderBase& ir, llvm::Type* result, llvm::ArrayRef<llvm::Value*> leaves,
                      llvm::Type* type);

/// Writes a gang's function, and knows what each value of the one-item function has become in it.
class GangBuilder {
 public:
  GangBuilder(const ShapeAnalysis& shapes, llvm::Function& output, WideningOptions options);

  /// A vector of `type`; for an aggregate or a vector, an aggregate of such vectors.
  llvm::Type* wideType(llvm::Type* type) const;

  /// The runs or vectors whose copies of a value with this shape stand for all the others.
  llvm::SmallVector<unsigned, 8> distinctParts(const Shape& shape) const;
  /// The one of distinctParts() that stands for `part`.
  unsigned representative(const Shape& shape, unsigned part) const;

  void define(const llvm::Value* value, unsigned part, llvm::Value* result);
  /// The value in a run's first item. It must not be a vector by its shape.
  llvm::Value* scalar(llvm::Value* value, unsigned run = 0);
  llvm::Value* vector(llvm::Value* value, unsigned index);
  llvm::Value* as(const Shape& shape, llvm::Value* value, unsigned part) {
    return shape.isVector() ? vector(value, part) : scalar(value, part);
  }

  /// Inserts a copy of an instruction with other operands.
  llvm::Instruction* copyWith(const llvm::Instruction& original, llvm::ArrayRef<llvm::Value*> operands);

  /// Starts on a block with these items active.
  void enter(llvm::BasicBlock* block, const Parts& mask);
  const Parts& mask() const { return mask_; }
  Parts fullMask();
  /// The lanes that need a vector's copy of a value, for themselves or for the vectors that it stands for.
  llvm::Value* sharedMask(const Shape& shape, unsigned index);
  /// Whether an active item needs a run's copy of a scalar.
  llvm::Value* isNeeded(const Shape& shape, unsigned run);
  /// One bit per lane.
  llvm::Value* bits(llvm::Value* mask);
  llvm::Value* any(llvm::ArrayRef<llvm::Value*> masks);
  /// A select between two wide values of the one-item type `type`.
  llvm::Value* blend(llvm::Value* mask, llvm::Value* chosen, llvm::Value* other, llvm::Type* type);
  static bool isFull(const llvm::Value* mask);

  llvm::BasicBlock* newBlock(const char* name);
  /// Branches to two pieces of code and merges their results. Neither piece may call vector().
  Parts choose(llvm::Value* usually, llvm::function_ref<Parts()> then, llvm::function_ref<Parts()> otherwise);
  llvm::AllocaInst* variable(llvm::Type* type, llvm::Constant* initial = nullptr);
  /// Stack memory for use within one instruction. Requests with the same `slot` and size share it.
  llvm::Value* scratch(unsigned slot, uint64_t bytes);
  /// Where an inactive item's unmasked load or store goes.
  llvm::Value* harmlessPointer(llvm::Type* pointerType);

  const ShapeAnalysis& shapes;
  const Gang& gang;
  const llvm::DataLayout& layout;
  const WideningOptions options;
  llvm::IRBuilder<> ir;

 private:
  llvm::Value* advance(llvm::Value* value, llvm::Constant* distance);
  llvm::Type* stepType(llvm::Type* type);
  llvm::Value* spread(llvm::Value* value, const Shape& shape, unsigned index);

  llvm::Function& output_;
  Parts mask_;
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> parts_;
  llvm::DenseMap<std::pair<const llvm::Value*, unsigned>, llvm::Value*> spreadInBlock_;
  llvm::DenseMap<std::pair<unsigned, uint64_t>, llvm::Value*> scratch_;
};

}  // namespace moorea::cpu
