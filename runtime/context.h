#pragma once

#include <optional>
#include <vector>

#include "runtime/callbacks.h"
#include "runtime/object.h"
#include "runtime/platform.h"
#include "runtime/shared_memory.h"

namespace moorea::runtime {

/// A device's position in its context. Objects keep their per-device state in this order.
using Slot = size_t;

class Context : public Counted<Context> {
 public:
  using ApiType = cl_context;
  static constexpr Tag kTag = Tag::Context;
  static constexpr size_t kMaxDevices = 63;

  struct Listener {
    void(CL_CALLBACK* function)(const char*, const void*, size_t, void*) = nullptr;
    void* userData = nullptr;
  };

  /// `devices` is not empty and has no repeats.
  Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties, Listener listener);
  ~Context() { destructorCallbacks_.run(); }

  const std::vector<Device*>& devices() const { return devices_; }
  Device& device(Slot slot) const { return *devices_[slot]; }
  /// Throws CL_INVALID_DEVICE for a device of another context.
  Slot slotOf(const Device& device) const;

  const std::vector<cl_context_properties>& properties() const { return properties_; }
  uint64_t maxAllocationBytes() const { return maxAllocationBytes_; }
  bool supportsImages() const;
  bool supports(std::string_view feature) const;

  SharedMemory& sharedMemory() { return sharedMemory_; }

  void notify(const char* message) const;
  DestructorCallbacks& destructorCallbacks() { return destructorCallbacks_; }

 private:
  std::vector<Device*> devices_;
  std::vector<Ref<Device>> heldDevices_;
  SharedMemory sharedMemory_;
  std::vector<cl_context_properties> properties_;
  Listener listener_;
  uint64_t maxAllocationBytes_ = 0;
  DestructorCallbacks destructorCallbacks_;
};

}  // namespace moorea::runtime
