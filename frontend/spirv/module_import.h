#pragma once

#include "frontend/build_options.h"

namespace llvm {
class Module;
}

namespace moorea::spirv {

/// Copies the translator's module into `program`, which holds its shims, as Clang would have made it for `program`'s
/// target: with that target's address spaces and kernel convention.
void importTranslated(llvm::Module& translated, llvm::Module& program, const BuildOptions& options);

}  // namespace moorea::spirv
