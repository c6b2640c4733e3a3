#include "runtime/context.h"

#include <CL/cl_ext.h>

#include <algorithm>

#include "device/offline/offline_device.h"
#include "icd/platform.h"
#include "runtime/offline_devices.h"

namespace moorea::icd {
namespace {

using Notify = decltype(Context::Listener::function);

std::vector<cl_context_properties> readContextProperties(const cl_context_properties* properties) {
  return readProperties(properties, CL_INVALID_PROPERTY, [](cl_context_properties name, cl_context_properties value) {
    switch (name) {
      case CL_CONTEXT_PLATFORM:
        require(std::bit_cast<cl_platform_id>(value) == handleOf(&resolvePlatform(nullptr)), CL_INVALID_PLATFORM,
                "the properties name no platform, or another");
        return;
      case CL_CONTEXT_OFFLINE_DEVICES_AMD:
        return require(value == 1, CL_INVALID_PROPERTY, "offline devices are asked for with 1");
      case CL_CONTEXT_INTEROP_USER_SYNC:
        return require(value == CL_TRUE || value == CL_FALSE, CL_INVALID_PROPERTY, "user sync must be a cl_bool");
      default: fail(CL_INVALID_PROPERTY, "context property ", Hex{static_cast<uint64_t>(name)}, " is unknown");
    }
  });
}

bool admitsOffline(const std::vector<cl_context_properties>& properties) {
  for (size_t name = 0; name < properties.size(); name += 2)
    if (properties[name] == CL_CONTEXT_OFFLINE_DEVICES_AMD) return true;
  return false;
}

// Offline devices are GPUs, and are there even if no other is.
std::vector<Device*> candidatesOfType(cl_device_type type, bool withOffline) {
  Platform& platform = resolvePlatform(nullptr);
  if (!withOffline || !(type & CL_DEVICE_TYPE_GPU)) return devicesOfType(platform, type);
  const bool hasOnline =
      std::ranges::any_of(platform.devices(), [&](const Device* device) { return device->capabilities().type & type; });
  std::vector<Device*> devices = hasOnline ? devicesOfType(platform, type) : std::vector<Device*>();
  devices.insert(devices.end(), runtime::offlineDevices().begin(), runtime::offlineDevices().end());
  return devices;
}

std::vector<Device*> availableAmong(std::vector<Device*> devices, bool mayLeaveOut, bool withOffline) {
  std::string defects;
  std::erase_if(devices, [&](Device* device) {
    if (withOffline && device::isOffline(device->capabilities())) return false;
    defects += device->defect();
    return !device->defect().empty();
  });
  require(mayLeaveOut ? !devices.empty() : defects.empty(), CL_DEVICE_NOT_AVAILABLE, defects);
  return devices;
}

void query(const Context& context, cl_context_info name, InfoWriter out) {
  switch (name) {
    case CL_CONTEXT_REFERENCE_COUNT: return out.write<cl_uint>(context.referenceCount());
    case CL_CONTEXT_NUM_DEVICES: return out.write<cl_uint>(context.devices().size());
    case CL_CONTEXT_DEVICES: return out.writeHandles(context.devices());
    case CL_CONTEXT_PROPERTIES: return out.writeArray<cl_context_properties>(context.properties());
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint deviceCount, const cl_device_id* devices,
                           Notify notify, void* userData, cl_int* codeOut) {
  return guardResult(nullptr, codeOut, [&] {
    std::vector<cl_context_properties> kept = readContextProperties(properties);
    checkCallback(notify, userData);
    const bool withOffline = admitsOffline(kept);
    return make<Context>(
        availableAmong(resolveDevices(nonEmptyListOf(devices, deviceCount, "the device list")), false, withOffline),
        std::move(kept), Context::Listener{notify, userData});
  });
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type, Notify notify,
                                   void* userData, cl_int* codeOut) {
  return guardResult(nullptr, codeOut, [&] {
    std::vector<cl_context_properties> kept = readContextProperties(properties);
    checkCallback(notify, userData);
    const bool withOffline = admitsOffline(kept);
    return make<Context>(availableAmong(candidatesOfType(type, withOffline), true, withOffline), std::move(kept),
                         Context::Listener{notify, userData});
  });
}

cl_int clRetainContext(cl_context context) { return retainHandle<Context>(context); }

cl_int clReleaseContext(cl_context context) { return releaseHandle<Context>(context); }

cl_int clGetContextInfo(cl_context context, cl_context_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(context, [&] { query(resolve<Context>(context), name, {capacity, value, sizeOut}); });
}

cl_int clSetContextDestructorCallback(cl_context context, void(CL_CALLBACK* notify)(cl_context, void*),
                                      void* userData) {
  return guard(context, [&] {
    Context& resolved = resolve<Context>(context);
    require(notify, CL_INVALID_VALUE, "the callback is null");
    resolved.destructorCallbacks().add([=] { notify(context, userData); });
  });
}

}  // extern "C"
}  // namespace moorea::icd
