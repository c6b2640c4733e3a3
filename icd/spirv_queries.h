#pragma once

#include "icd/info_writer.h"
#include "runtime/platform.h"

namespace moorea::icd {

/// Answers a device query about intermediate languages. Returns false if `name` is not one.
bool querySpirv(const Device& device, cl_device_info name, InfoWriter out);

}  // namespace moorea::icd
