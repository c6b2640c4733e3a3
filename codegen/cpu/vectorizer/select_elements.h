#pragma once

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

/// Where items index a private array differently, and the index can reach only a few elements, visits them all and
/// selects. That is cheaper than a gather or scatter, and often lets the array live in registers.
///
/// Runs before private memory is laid out. Returns whether it changed anything; the analysis is then out of date.
bool selectAmongElements(const ShapeAnalysis& shapes);

}  // namespace moorea::cpu
