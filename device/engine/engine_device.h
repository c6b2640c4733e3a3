#pragma once

#include <memory>
#include <string_view>

#include "device/device.h"

namespace moorea::device {

/// A software GPU that runs the machine code of an AMD processor such as "gfx900". Null for one that it cannot run.
std::unique_ptr<Device> createEngine(std::string_view processor);

}  // namespace moorea::device
