#pragma once

#include <memory>
#include <string>
#include <vector>

#include "device/device.h"

namespace moorea::device {

struct Discovery {
  std::vector<std::unique_ptr<Device>> devices;  ///< The first is the default.
  std::vector<std::string> absences;             ///< Why a device that one might expect is not listed.
};

/// Opens the devices that MOOREA_DEVICES names, or the default list.
Discovery discoverDevices();

}  // namespace moorea::device
