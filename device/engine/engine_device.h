#pragma once

#include <memory>
#include <string_view>

#include "device/device.h"

namespace moorea::device {

/// A software GPU that runs the machine code of gfx600, gfx803, gfx900 or gfx1030. Null for any other name.
std::unique_ptr<Device> createEngine(std::string_view processor);

}  // namespace moorea::device
