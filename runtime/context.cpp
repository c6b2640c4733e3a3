#include "runtime/context.h"

#include <algorithm>

namespace moorea::runtime {

Context::Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties, Listener listener)
    : devices_(std::move(devices)), properties_(std::move(properties)), listener_(listener) {
  require(devices_.size() <= kMaxDevices, CL_OUT_OF_RESOURCES, "a context holds at most ", kMaxDevices, " devices");
  for (Device* device : devices_) {
    device->backend().wake();
    heldDevices_.emplace_back(*device);
    maxAllocationBytes_ = std::max(maxAllocationBytes_, device->maxAllocationBytes());
  }
}

Slot Context::slotOf(const Device& device) const {
  const auto found = std::ranges::find(devices_, &device);
  require(found != devices_.end(), CL_INVALID_DEVICE, "the device is not one of the context's");
  return found - devices_.begin();
}

bool Context::supportsImages() const { return std::ranges::any_of(devices_, &Device::supportsImages); }

bool Context::supports(std::string_view feature) const {
  return std::ranges::any_of(devices_, [&](const Device* device) { return device->supports(feature); });
}

void Context::notify(const char* message) const {
  // A listener whose own OpenCL call fails would otherwise be called without end.
  static thread_local bool notifying = false;
  if (!listener_.function || std::exchange(notifying, true)) return;
  listener_.function(message, nullptr, 0, listener_.userData);
  notifying = false;
}

}  // namespace moorea::runtime
