#pragma once

#include "device/abi/program_info.h"

namespace llvm {
class Module;
}

namespace moorea {

/// Replaces each call to printf by code that writes a record to the printf buffer, the same on every target.
/// Fills in `info.printfFormats`, and `usesPrintf` of its kernels. Runs before the builtins are linked.
void lowerPrintf(llvm::Module& module, ProgramInfo& info);

}  // namespace moorea
