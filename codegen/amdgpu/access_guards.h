#pragma once

#include "device/abi/program_info.h"

namespace llvm {
class Module;
}

namespace moorea {

/// Makes each barrier of `module` show, with the fences that it lacks. Expects no builtin to be inlined yet.
void markBarriers(llvm::Module& module);

/// Makes the memory accesses of `module` fit for the software GPU's checkers, and lists `info.guardedVariables`.
/// Expects every call to be inlined and every scalar variable to be in SSA form, but no other optimisation.
void guardAccesses(llvm::Module& module, ProgramInfo& info);

}  // namespace moorea
