#pragma once

#include <memory>
#include <vector>

#include "device/device.h"

namespace moorea::device {

/// Whether NVIDIA's kernel driver, or WSL's stand-in for it, is present. Loads nothing.
bool hasNvidiaDriver();

/// One for each NVIDIA card that can run Moorea's code. Throws CL_DEVICE_NOT_FOUND, with the reason, if none can.
std::vector<std::unique_ptr<Device>> createCudaDevices();

}  // namespace moorea::device
