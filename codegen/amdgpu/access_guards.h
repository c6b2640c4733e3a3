#pragma once

#include "device/abi/program_info.h"

namespace llvm {
class Module;
}

namespace moorea {

/// Makes the memory accesses of `module` fit for the software GPU's checkers, and lists `info.guardedVariables`.
/// Expects every call to be inlined and every scalar variable to be in SSA form, but no other optimisation.
void guardAccesses(llvm::Module& module, ProgramInfo& info);

}  // namespace moorea
