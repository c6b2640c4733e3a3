#pragma once

#include <memory>
#include <vector>

#include "device/device.h"

namespace moorea::device {

/// Whether the kernel's driver for AMD cards is there. It costs one system call.
bool hasAmdDriver();

/// AMD cards, through the HSA runtime. Throws an Error that says why if there are none.
std::vector<std::unique_ptr<Device>> createRocrDevices();

}  // namespace moorea::device
