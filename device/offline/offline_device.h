#pragma once

#include <memory>
#include <vector>

#include "device/device.h"

namespace moorea::device {

/// One device for each AMD processor that the compiler knows. Programs build for it, and nothing runs on it.
std::vector<std::unique_ptr<Device>> createOfflineDevices();

inline bool isOffline(const Capabilities& device) { return device.computeUnits == 0; }

}  // namespace moorea::device
