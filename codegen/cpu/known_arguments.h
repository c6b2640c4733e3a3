#pragma once

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Makes constants of the arguments, hidden ones and image descriptors included, that `known` gives.
void foldKnownArguments(llvm::Function& item, const KernelInfo& info, const Specialization& known);

}  // namespace moorea::cpu
