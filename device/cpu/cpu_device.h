#pragma once

#include <memory>

#include "device/device.h"

namespace moorea::device {

/// The device that runs native code on the host's cores.
std::unique_ptr<Device> createCpuDevice();

}  // namespace moorea::device
