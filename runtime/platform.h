#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

#include "device/abi/features.h"
#include "device/device.h"
#include "runtime/object.h"

namespace moorea::runtime {

/// What a running command has to itself.
struct Channel {
  std::unique_ptr<device::Stream> stream;
  std::unique_ptr<device::Allocation> printfBuffer;  ///< Made when first needed.
  Bytes kernarg;
  uint32_t timelineTrack = 0;
  std::unique_ptr<Channel> nextIdle;
};

/// The platform never releases its devices, so only sub-devices are ever destroyed.
class Device : public Counted<Device> {
 public:
  using ApiType = cl_device_id;
  static constexpr Tag kTag = Tag::Device;

  explicit Device(std::shared_ptr<device::Device> backend);
  /// A sub-device, whose commands each use at most `computeUnits` cores.
  Device(Device& parent, uint32_t computeUnits, std::vector<cl_device_partition_property> partition);

  Device* parent() const { return parent_.get(); }
  const std::vector<cl_device_partition_property>& partition() const { return partition_; }
  bool canBePartitioned() const { return capabilities_.type == CL_DEVICE_TYPE_CPU && capabilities_.computeUnits > 1; }

  device::Device& backend() const { return *backend_; }
  const device::Capabilities& capabilities() const { return capabilities_; }
  const std::vector<Feature>& features() const { return features_; }
  bool supports(std::string_view feature) const;
  bool supportsImages() const { return supportsImages_; }
  cl_device_svm_capabilities sharedMemoryCapabilities() const;
  uint64_t maxAllocationBytes() const { return capabilities_.memoryBytes / 2; }

  /// Why the device must not be used, or nothing. The first call puts an AMD card through a self-test.
  const std::string& defect();

  /// Submits `work` outside any queue and waits for its end.
  void runNow(const std::function<void(device::Stream&)>& work);

 private:
  friend class Scheduler;

  std::shared_ptr<device::Device> backend_;
  Ref<Device> parent_;
  std::vector<cl_device_partition_property> partition_;
  device::Capabilities capabilities_;
  std::vector<Feature> features_;
  bool supportsImages_;

  std::once_flag tested_;
  std::string defect_;
  std::mutex sideStreamMutex_;
  std::unique_ptr<device::Stream> sideStream_;
  std::unique_ptr<Channel> idleChannels_;  ///< Guarded by the scheduler's lock.
};

class Platform : public Handle {
 public:
  using ApiType = cl_platform_id;
  static constexpr Tag kTag = Tag::Platform;

  /// The platform and its devices are never destroyed: exit handlers may still use them.
  static Platform& instance();

  /// Looks for the devices on the first call. The first is the default.
  const std::vector<Device*>& devices();

 private:
  Platform() : Handle(kTag) {}

  std::once_flag discovered_;
  std::vector<Device*> devices_;
};

}  // namespace moorea::runtime
