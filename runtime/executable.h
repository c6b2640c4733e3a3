#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "device/device.h"
#include "runtime/memory.h"

namespace moorea::runtime {

/// A buffer or image that a launch is given. A null buffer has none of these.
struct MemoryArgument {
  Ref<Memory> memory;
  Address address;  ///< Of its bytes on the launch's device.
  uint32_t index;   ///< Among the kernel's arguments.
  Access access;
};

/// All about a launch that is ready to run.
struct PackedLaunch {
  const device::Grid& grid;
  const std::array<uint64_t, 3>& globalOffset;
  ByteView kernarg;
  std::span<const MemoryArgument> memory;
};

/// One kernel of one program on one device. It lives as long as the loaded executable, and all launches share it.
class LoadedKernel {
 public:
  LoadedKernel(const Binary& binary, device::Module& module, size_t index)
      : binary_(binary), module_(module), index_(index) {}

  const ProgramInfo& program() const { return binary_.info; }
  const KernelInfo& info() const { return binary_.info.kernels[index_]; }

  /// Picks the code for the launch and submits it. Thread-safe.
  void launch(device::Stream& stream, const PackedLaunch& launch);

 private:
  const device::Entry& generalEntry();

  const Binary& binary_;
  device::Module& module_;
  size_t index_;
  std::atomic<const device::Entry*> entry_{nullptr};
};

/// A program binary loaded on a device.
class Executable {
 public:
  Executable(device::Device& device, std::shared_ptr<const Binary> binary);

  const ProgramInfo& info() const { return binary_->info; }
  /// Null if there is none of that name.
  LoadedKernel* findKernel(std::string_view name) const;

 private:
  std::shared_ptr<const Binary> binary_;
  std::unique_ptr<device::Module> module_;
  std::deque<LoadedKernel> kernels_;
  std::unordered_map<std::string_view, LoadedKernel*> byName_;
};

}  // namespace moorea::runtime
