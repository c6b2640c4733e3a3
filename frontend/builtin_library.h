#pragma once

#include "device/abi/target.h"
#include "frontend/build_options.h"

namespace llvm {
class Module;
}

namespace moorea {

/// Defines, with internal linkage, every OpenCL builtin that `program` calls.
///
/// AMD targets are left with no undefined builtin. The others are left with the primitives declared in
/// builtins/primitives.h, which their code generators replace.
void linkBuiltins(llvm::Module& program, const Target& target, const BuildOptions& options);

}  // namespace moorea
