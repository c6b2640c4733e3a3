#pragma once

#include <deque>

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace llvm {
class Type;
}

namespace moorea::cpu {

/// Loads, or stores, of neighbouring fields that are widened together: the components of a float4, for one.
struct AccessGroup {
  llvm::Value* base = nullptr;
  int64_t offset = 0;                               ///< Of the first field, in bytes from `base`.
  llvm::Type* fieldType = nullptr;                  ///< The others have the same size.
  llvm::SmallVector<llvm::Instruction*, 4> fields;  ///< Null for a gap. The first and last are there.
  llvm::Instruction* position = nullptr;            ///< The first load or the last store: where all of them can be.
  /// A loop loads bytes at a counter from one place, which nothing in the function can write.
  bool walksFixedText = false;
};

/// The largest step, in fields, at which whole vectors and shuffles beat an access per lane.
unsigned densestStride(unsigned usedFields);

/// Sorts the plain loads of vectors and the stores that differ between items into groups, most of them of one.
class AccessGroups {
 public:
  explicit AccessGroups(const ShapeAnalysis& shapes);

  /// Null for an instruction that is no such access.
  const AccessGroup* groupOf(const llvm::Instruction& instruction) const { return groupOf_.lookup(&instruction); }

 private:
  struct Cluster;
  void divide(const Cluster& cluster, const ShapeAnalysis& shapes);

  std::deque<AccessGroup> groups_;
  llvm::DenseMap<const llvm::Instruction*, const AccessGroup*> groupOf_;
};

}  // namespace moorea::cpu
