#pragma once

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Before each regular access to global memory, asks for what the same access will need a few groups later.
/// Expects the form that ShapeAnalysis does, and a known group size. Returns whether there was any such access.
bool prefetchForLaterGroups(llvm::Function& item, const Specialization& known, unsigned gangWidth);

}  // namespace moorea::cpu
