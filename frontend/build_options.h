#pragma once

#include <string>
#include <vector>

namespace moorea {

/// An application's option string, understood.
struct BuildOptions {
  bool optimize = true;
  bool flushDenormals = false;  ///< -cl-denorms-are-zero
  bool relaxedMath = false;     ///< -cl-fast-relaxed-math or -cl-unsafe-math-optimizations
  bool remarks = false;         ///< -moorea-remarks: say in the log what the optimiser could not do, and why.
};

}  // namespace moorea
