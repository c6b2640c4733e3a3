#pragma once

#include "runtime/platform.h"

namespace moorea::runtime {

/// The devices of cl_amd_offline_devices, which the platform does not list. Never destroyed.
const std::vector<Device*>& offlineDevices();

}  // namespace moorea::runtime
