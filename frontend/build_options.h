#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace moorea {

/// An application's option string, understood.
struct BuildOptions {
  bool optimize = true;
  bool flushDenormals = false;    ///< -cl-denorms-are-zero, which relaxed math includes
  bool relaxedMath = false;       ///< -cl-fast-relaxed-math or -cl-unsafe-math-optimizations
  bool correctlyRounded = false;  ///< -cl-fp32-correctly-rounded-divide-sqrt
  bool remarks = false;           ///< -moorea-remarks: say in the log what the optimiser could not do, and why.
  bool uniformGroups = false;     ///< -cl-uniform-work-group-size
  bool cxx = false;               ///< C++ for OpenCL, based on `languageVersion` of OpenCL C.
  bool createLibrary = false;
  bool guardAccesses = false;               ///< For the software GPU's checkers.
  unsigned languageVersion = 120;           ///< As __OPENCL_C_VERSION__ gives it.
  std::vector<std::string> clangArguments;  ///< Macros, include folders, warnings and floating-point liberties.
};

/// The API call that an option string was given to.
enum class BuildStep : unsigned char { Build, Compile, Link };

/// Throws the step's CL_INVALID_*_OPTIONS, naming the option at fault.
BuildOptions parseBuildOptions(std::string_view text, BuildStep step);

}  // namespace moorea
