#pragma once

#include "codegen/cpu/vectorizer/shape_analysis.h"

namespace moorea::cpu {

/// In `while (count < limit && varying)`, gives the uniform test a branch of its own, so that it needs no masks.
/// Returns whether it changed the function, which outdates `shapes`.
bool splitUniformExits(const ShapeAnalysis& shapes);

}  // namespace moorea::cpu
