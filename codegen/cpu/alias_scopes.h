#pragma once

#include "device/abi/program_info.h"

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Tells the optimiser which of an item function's accesses cannot meet: those in different address spaces, and those
/// through different local, restrict or (if `distinctBuffers`) any buffer arguments. Barriers still order them all.
void addAliasScopes(llvm::Function& item, const KernelInfo& info, bool distinctBuffers);

}  // namespace moorea::cpu
