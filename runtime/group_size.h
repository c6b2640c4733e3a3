#pragma once

#include <array>
#include <cstdint>

#include "device/device.h"

namespace moorea::runtime {

/// The group size for a launch that leaves the choice to the driver. It divides `items`, which has no zero.
std::array<uint32_t, 3> chooseGroupSize(const std::array<uint64_t, 3>& items, const KernelInfo& kernel,
                                        const device::Capabilities& device);

}  // namespace moorea::runtime
