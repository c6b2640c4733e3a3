// Asks LLVM's unroller for what pays in widened code. Each function returns whether it found such a loop.
#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

class ShapeAnalysis;

/// Kernels are written for compilers that unroll whatever lets an array live in registers, or makes strides constant.
bool markLoopsWorthUnrolling(llvm::Function& item);

/// Where each item walks along a row of its own, several iterations make one short vector per lane of what would be
/// as many gathers. Expects narrowed offsets.
bool markLoopsAlongRows(const ShapeAnalysis& shapes);

}  // namespace moorea::cpu
