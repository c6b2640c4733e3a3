// The devices of cl_amd_offline_devices.
#pragma once

#include <CL/cl_ext.h>

#include <array>
#include <stdexcept>

#include "conformance/support/session.h"

namespace moorea::test {

inline std::array<cl_context_properties, 5> offlineProperties() {
  return {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform()), CL_CONTEXT_OFFLINE_DEVICES_AMD, 1,
          0};
}

inline Context offlineContext() {
  return Context(create(clCreateContextFromType, offlineProperties().data(), CL_DEVICE_TYPE_ALL, nullptr, nullptr));
}

inline cl_device_id deviceNamed(cl_context context, const std::string& name) {
  for (cl_device_id device : infoList<cl_device_id>(clGetContextInfo, context, CL_CONTEXT_DEVICES))
    if (info<std::string>(clGetDeviceInfo, device, CL_DEVICE_NAME) == name) return device;
  throw std::runtime_error("the context has no device " + name);
}

}  // namespace moorea::test
