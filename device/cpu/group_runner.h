#pragma once

#include "device/abi/cpu_abi.h"
#include "device/device.h"

namespace moorea::device {

/// The grid with the kernel's lane axis for x.
Grid asSeenBy(const CpuKernelDescriptor& kernel, Grid grid);

/// Runs a range of such a grid's groups on this thread. Returns how many, since it leaves out any that an earlier slice
/// of the launch has run.
uint64_t runGroups(const CpuKernelDescriptor& kernel, const Grid& grid, ByteView kernarg, uint64_t begin, uint64_t end);

}  // namespace moorea::device
