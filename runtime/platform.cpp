#include "runtime/platform.h"

#include <algorithm>

#include "device/host/futex.h"
#include "device/offline/offline_device.h"
#include "device/registry.h"
#include "runtime/failure.h"
#include "runtime/offline_devices.h"
#include "runtime/self_test.h"

namespace moorea::runtime {

Device::Device(std::shared_ptr<device::Device> backend)
    : backend_(std::move(backend)),
      capabilities_(backend_->capabilities()),
      features_(featuresOf(capabilities_.target)),
      supportsImages_(supports("__opencl_c_images")) {}

Device::Device(Device& parent, uint32_t computeUnits, std::vector<cl_device_partition_property> partition)
    : Device(parent.backend_) {
  parent_ = Ref(parent);
  partition_ = std::move(partition);
  capabilities_.computeUnits = computeUnits;
}

cl_device_svm_capabilities Device::sharedMemoryCapabilities() const {
  return CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER |
         (capabilities_.hostMemory && supports("__opencl_c_atomic_scope_all_devices") ? CL_DEVICE_SVM_ATOMICS : 0);
}

bool Device::supports(std::string_view feature) const {
  return std::ranges::find(features_, feature, &Feature::name) != features_.end();
}

const std::string& Device::defect() {
  if (capabilities_.amd && !capabilities_.hostMemory)
    std::call_once(tested_, [this] {
      defect_ = device::isOffline(capabilities_) ? "an offline device only compiles" : runSelfTest(*this);
    });
  return defect_;
}

void Device::runNow(const std::function<void(device::Stream&)>& work) {
  struct Ending {
    device::FutexWord reached{0};
    device::Outcome outcome;
  };
  const auto ending = std::make_shared<Ending>();
  {
    const std::lock_guard lock(sideStreamMutex_);
    if (!sideStream_) sideStream_ = backend_->openStream();
    work(*sideStream_);
    sideStream_->notify([ending](const device::Outcome& outcome) {
      ending->outcome = outcome;
      ending->reached.store(1);
      device::wakeSleepers(ending->reached, 1);
    });
  }
  while (ending->reached.load() == 0) device::sleepOn(ending->reached, 0);
  require(ending->outcome.status == CL_SUCCESS, ending->outcome.status, ending->outcome.reason);
}

Platform& Platform::instance() {
  static auto* const platform = new Platform;
  return *platform;
}

const std::vector<Device*>& Platform::devices() {
  std::call_once(discovered_, [this] {
    device::Discovery discovery = device::discoverDevices();
    for (const std::string& absence : discovery.absences)
      reportFailure(nullptr, "looking for devices", {CL_DEVICE_NOT_FOUND, absence.c_str()});
    for (auto& backend : discovery.devices) devices_.push_back(new Device(std::move(backend)));
  });
  return devices_;
}

const std::vector<Device*>& offlineDevices() {
  static const auto* const devices = [] {
    auto* made = new std::vector<Device*>;
    for (auto& backend : device::createOfflineDevices()) made->push_back(new Device(std::move(backend)));
    return made;
  }();
  return *devices;
}

}  // namespace moorea::runtime
