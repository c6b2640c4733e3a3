#pragma once

#include "device/abi/program_info.h"

namespace moorea {

/// The most work-items whose registers fit on one compute unit at once, as those of a group must.
uint32_t largestGroupForRegisters(const Target& target, const KernelInfo& kernel);

}  // namespace moorea
