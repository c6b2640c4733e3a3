// What the platform's and the devices' entry points share.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "icd/info_writer.h"
#include "runtime/platform.h"

namespace moorea::icd {

constexpr std::string_view kVendor = "Moorea";
constexpr std::string_view kProfile = "FULL_PROFILE";
constexpr std::string_view kDriverVersion = MOOREA_VERSION;
constexpr std::string_view kVersionText = "OpenCL 3.0 Moorea " MOOREA_VERSION;
constexpr cl_version kVersion = CL_MAKE_VERSION(3, 0, 0);

/// The table through which the ICD loader calls the driver.
const void* dispatchTable();

/// Null stands for the only platform.
Platform& resolvePlatform(cl_platform_id handle);

/// Throws CL_INVALID_DEVICE_TYPE, or CL_DEVICE_NOT_FOUND if there are none.
std::vector<Device*> devicesOfType(Platform& platform, cl_device_type type);

/// Leaves out repeats.
std::vector<Device*> resolveDevices(std::span<const cl_device_id> handles);

void writeNames(std::span<const Feature> features, InfoWriter out);
void writeNamesWithVersions(std::span<const Feature> features, InfoWriter out);

}  // namespace moorea::icd
