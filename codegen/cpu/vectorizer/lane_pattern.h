#pragma once

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

/// The longest stretch, in vectors, that is worth moving whole for the lanes of one.
constexpr uint64_t kLongestPattern = 2;

/// Guesses how far each lane's value lies from the first lane's, where that is fixed but no constant step: `x / 2`
/// gives 0, 0, 1, 1, ... and `x ^ 1` gives 0, -1, 2, 1, ... Empty if there is no guess. It has to be tested at run
/// time.
llvm::SmallVector<int64_t> likelyPattern(const llvm::Value* value, const ShapeAnalysis& shapes, unsigned lanes);

}  // namespace moorea::cpu
