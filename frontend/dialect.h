// The OpenCL C that a target speaks, in the forms that Clang takes.
#pragma once

#include "device/abi/target.h"
#include "frontend/build_options.h"

namespace moorea {

/// Arguments for `clang -cc1`, without the files. Those that the application asked for come last.
std::vector<std::string> clangArgumentsFor(const Target& target, const BuildOptions& options);

/// The types, macros and declarations that precede every program.
std::string preludeFor(const Target& target);

}  // namespace moorea
