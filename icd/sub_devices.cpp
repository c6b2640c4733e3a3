#include "icd/entry.h"
#include "runtime/platform.h"

namespace moorea::icd {
namespace {

using Property = cl_device_partition_property;

struct Partition {
  std::vector<uint32_t> computeUnits;  ///< Of each sub-device.
  std::vector<Property> properties;
};

Partition readPartition(const Property* properties, Property available) {
  Partition partition;
  const Property* next = properties + 1;
  if (*properties == CL_DEVICE_PARTITION_EQUALLY) {
    require(*next > 0, CL_INVALID_VALUE, "a sub-device needs a compute unit");
    require(*next < available, *next == available ? CL_DEVICE_PARTITION_FAILED : CL_INVALID_DEVICE_PARTITION_COUNT,
            "a part must have fewer than the device's ", available, " compute units");
    partition.computeUnits.assign(available / *next, *next);
  } else {
    require(*properties == CL_DEVICE_PARTITION_BY_COUNTS, CL_INVALID_VALUE,
            "the device is divided equally or by counts");
    for (Property left = available; *next != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *next++) {
      require(*next > 0 && *next <= left, CL_INVALID_DEVICE_PARTITION_COUNT, "the counts do not fit the device's ",
              available, " compute units");
      partition.computeUnits.push_back(*next);
    }
    require(!partition.computeUnits.empty(), CL_INVALID_DEVICE_PARTITION_COUNT, "there are no counts");
  }
  partition.properties.assign(properties, next + 1);
  partition.properties.push_back(0);
  return partition;
}

}  // namespace

extern "C" {

cl_int clCreateSubDevices(cl_device_id handle, const Property* properties, cl_uint capacity, cl_device_id* devicesOut,
                          cl_uint* countOut) {
  return guard(nullptr, [&] {
    Device& parent = resolve<Device>(handle);
    require(properties && parent.canBePartitioned(), CL_INVALID_VALUE, "the device cannot be partitioned in this way");
    const Partition partition = readPartition(properties, parent.capabilities().computeUnits);
    const size_t count = partition.computeUnits.size();
    require(!devicesOut || capacity >= count, CL_INVALID_VALUE, "there is no room for ", count, " sub-devices");
    if (countOut) *countOut = count;
    if (!devicesOut) return;
    std::vector<Ref<Device>> devices;
    for (const uint32_t units : partition.computeUnits)
      devices.push_back(make<Device>(parent, units, partition.properties));
    for (Ref<Device>& device : devices) *devicesOut++ = handOver(std::move(device));
  });
}

// The application holds no reference to a root device.
cl_int clRetainDevice(cl_device_id handle) {
  return guard(nullptr, [&] {
    if (Device& device = resolve<Device>(handle); device.parent()) device.retain();
  });
}

cl_int clReleaseDevice(cl_device_id handle) {
  return guard(nullptr, [&] {
    if (Device& device = resolve<Device>(handle); device.parent()) device.release();
  });
}

}  // extern "C"
}  // namespace moorea::icd
