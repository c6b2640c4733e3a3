#include "icd/platform.h"

#include <algorithm>
#include <string>

#include "device/host/machine.h"
#include "icd/command_buffer.h"

namespace moorea::icd {
namespace {

// Fixed, so that the loader can ask for them without any device being opened.
constexpr Feature kPlatformExtensions[] = {
    {"cl_khr_icd", Feature::Kind::ApiExtension, CL_MAKE_VERSION(1, 0, 0)},
    {"cl_khr_extended_versioning", Feature::Kind::ApiExtension, CL_MAKE_VERSION(1, 0, 0)},
    {"cl_amd_offline_devices", Feature::Kind::ApiExtension, CL_MAKE_VERSION(1, 0, 0)},
};

Platform& thePlatform() {
  static Platform& platform = []() -> Platform& {
    Handle::dispatchTable = dispatchTable();
    return Platform::instance();
  }();
  return platform;
}

void query(cl_platform_info name, InfoWriter out) {
  switch (name) {
    case CL_PLATFORM_PROFILE: return out.writeText(kProfile);
    case CL_PLATFORM_VERSION: return out.writeText(kVersionText);
    case CL_PLATFORM_NUMERIC_VERSION: return out.write<cl_version>(kVersion);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR: return out.writeText(kVendor);
    case CL_PLATFORM_EXTENSIONS: return writeNames(kPlatformExtensions, out);
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION: return writeNamesWithVersions(kPlatformExtensions, out);
    case CL_PLATFORM_HOST_TIMER_RESOLUTION: return out.write<cl_ulong>(1);
    case CL_PLATFORM_ICD_SUFFIX_KHR: return out.writeText("MOOREA");
    default: failQuery(name);
  }
}

template <class Object>
void writeIds(std::span<Object* const> objects, cl_uint capacity, typename Object::ApiType* ids, cl_uint* countOut) {
  for (size_t index = 0; ids && index < std::min<size_t>(capacity, objects.size()); ++index)
    ids[index] = handleOf(objects[index]);
  if (countOut) *countOut = objects.size();
}

void checkIdsAreWanted(cl_uint capacity, const void* ids, const cl_uint* countOut) {
  require(ids ? capacity != 0 : countOut != nullptr, CL_INVALID_VALUE, "there is nowhere to put the answer");
}

}  // namespace

Platform& resolvePlatform(cl_platform_id handle) { return handle ? resolve<Platform>(handle) : thePlatform(); }

std::vector<Device*> devicesOfType(Platform& platform, cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                    CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
  require(type == CL_DEVICE_TYPE_ALL || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE, "device type ",
          Hex{type}, " is unknown");
  std::vector<Device*> devices;
  for (Device* device : platform.devices()) {
    const bool isDefault = device == platform.devices().front();
    if (type & (device->capabilities().type | (isDefault ? CL_DEVICE_TYPE_DEFAULT : 0))) devices.push_back(device);
  }
  require(!devices.empty(), CL_DEVICE_NOT_FOUND, "there is no device of type ", Hex{type});
  return devices;
}

std::vector<Device*> resolveDevices(std::span<const cl_device_id> handles) {
  std::vector<Device*> devices;
  for (cl_device_id handle : handles) {
    Device* device = &resolve<Device>(handle);
    if (std::ranges::find(devices, device) == devices.end()) devices.push_back(device);
  }
  return devices;
}

void writeNames(std::span<const Feature> features, InfoWriter out) {
  std::string names;
  for (const Feature& feature : features) names.append(names.empty() ? "" : " ").append(feature.name);
  out.writeText(names);
}

void writeNamesWithVersions(std::span<const Feature> features, InfoWriter out) {
  std::vector<cl_name_version> entries;
  for (const Feature& feature : features)
    feature.name.copy(entries.emplace_back(cl_name_version{feature.version}).name, CL_NAME_VERSION_MAX_NAME_SIZE - 1);
  out.writeArray<cl_name_version>(entries);
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint capacity, cl_platform_id* platforms, cl_uint* countOut) {
  return guard(nullptr, [&] {
    checkIdsAreWanted(capacity, platforms, countOut);
    Platform* const platform = &thePlatform();
    writeIds<Platform>({&platform, 1}, capacity, platforms, countOut);
  });
}

[[gnu::visibility("default")]] cl_int clIcdGetPlatformIDsKHR(cl_uint capacity, cl_platform_id* platforms,
                                                             cl_uint* countOut) {
  return icd::clGetPlatformIDs(capacity, platforms, countOut);
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity,
                                                        void* value, size_t* sizeOut) {
  return guard(nullptr, [&] {
    resolvePlatform(platform);
    query(name, {capacity, value, sizeOut});
  });
}

[[gnu::visibility("default")]] void* clGetExtensionFunctionAddress(const char* name) {
  const std::string_view wanted = name ? name : "";
  const NamedFunction functions[] = {
      {"clIcdGetPlatformIDsKHR", icd::clIcdGetPlatformIDsKHR},
      // Loaders ask for this one too, though it belongs to no extension.
      {"clGetPlatformInfo", icd::clGetPlatformInfo},
      {"clCreateCommandQueueWithPropertiesKHR", clCreateCommandQueueWithProperties},
      {"clCreateProgramWithILKHR", clCreateProgramWithIL},
      {"clGetKernelSubGroupInfoKHR", clGetKernelSubGroupInfo},
      {"clGetKernelSuggestedLocalWorkSizeKHR", clGetKernelSuggestedLocalWorkSizeKHR},
  };
  if (void* function = findFunction(functions, wanted)) return function;
  return findCommandBufferFunction(wanted);
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return tryResolve<Platform>(platform) ? icd::clGetExtensionFunctionAddress(name) : nullptr;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint capacity, cl_device_id* devices,
                      cl_uint* countOut) {
  return guard(nullptr, [&] {
    Platform& resolved = resolvePlatform(platform);
    checkIdsAreWanted(capacity, devices, countOut);
    if (countOut) *countOut = 0;
    writeIds<Device>(devicesOfType(resolved, type), capacity, devices, countOut);
  });
}

// The compiler is another process, which holds nothing for the application to reclaim.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return guard(nullptr, [&] { resolve<Platform>(platform); });
}

// Devices give their times on the host's clock.
cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* deviceTime, cl_ulong* hostTime) {
  return guard(nullptr, [&] {
    resolve<Device>(device);
    require(deviceTime && hostTime, CL_INVALID_VALUE, "there is nowhere to put a time");
    *deviceTime = *hostTime = device::steadyNanoseconds();
  });
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* hostTime) {
  return icd::clGetDeviceAndHostTimer(device, hostTime, hostTime);
}

}  // extern "C"
}  // namespace moorea::icd
