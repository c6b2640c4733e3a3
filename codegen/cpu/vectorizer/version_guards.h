#pragma once

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

/// Finds a bounds test such as `if (id < n)`, which nearly every gang passes whole, and gives those gangs a copy of
/// the guarded code that needs no masks. Copies at most `budget` instructions, and takes them from it.
///
/// Returns whether it did; the analysis is then out of date.
bool versionOneGuard(const ShapeAnalysis& shapes, size_t& budget);

}  // namespace moorea::cpu
