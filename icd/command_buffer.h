// cl_khr_command_buffer 0.9.8. The extension is provisional, and the system's headers describe an earlier form, so its
// functions have names of their own here.
#pragma once

#include <string_view>

#include "icd/info_writer.h"

namespace moorea::icd {

constexpr cl_device_info kCommandBufferSupportedQueueProperties = 0x129A;

/// Null unless `name` is one of the extension's functions.
void* findCommandBufferFunction(std::string_view name);

}  // namespace moorea::icd
