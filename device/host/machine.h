// Facts about the machine that the driver runs on.
#pragma once

#include <cstdint>
#include <string>

#include "device/device.h"

namespace moorea::device {

/// How many threads can run at once, given the process's CPU affinity and cgroup quota.
unsigned usableCores();

enum class SimdLevel : uint8_t { Baseline, Avx2, Avx512 };

/// The widest vector instructions that the processor has, or those that MOOREA_SIMD names if they are narrower.
SimdLevel simdLevel();

std::string processorName();

/// The figures that all devices made of the host's cores and memory have in common.
Capabilities hostCapabilities();

/// Nanoseconds of std::chrono::steady_clock.
uint64_t steadyNanoseconds();

}  // namespace moorea::device
