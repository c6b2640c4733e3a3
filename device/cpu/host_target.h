#pragma once

#include "device/abi/target.h"

namespace moorea::device {

/// The instruction set of this machine, or the narrower one that MOOREA_SIMD names.
const Target& hostTarget();

/// Whether every instruction that code for `target` may hold is part of hostTarget().
bool hostRuns(const Target& target);

}  // namespace moorea::device
