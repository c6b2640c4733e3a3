#pragma once

#include <string>

#include "runtime/platform.h"

namespace moorea::runtime {

/// Runs a small known kernel. Returns what went wrong, or nothing.
std::string runSelfTest(Device& device);

}  // namespace moorea::runtime
