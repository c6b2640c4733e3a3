#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <string_view>
#include <unordered_map>

#include "runtime/packed_launch.h"

namespace moorea::runtime {

class Specializer;

/// One kernel of one program on one device. It lives as long as the loaded executable, and all launches share it.
class LoadedKernel {
 public:
  LoadedKernel(device::Device& device, const std::shared_ptr<const Binary>& binary,
               const std::shared_ptr<device::Module>& module, size_t index);

  const ProgramInfo& program() const { return binary_.info; }
  const KernelInfo& info() const { return binary_.info.kernels[index_]; }

  /// Picks the code for the launch and submits it. Thread-safe.
  void launch(device::Stream& stream, const PackedLaunch& launch);

 private:
  const device::Entry& generalEntry();

  const Binary& binary_;
  device::Module& module_;
  size_t index_;
  std::shared_ptr<Specializer> specializer_;  ///< Null on a device that has no use for one.
  std::atomic<const device::Entry*> entry_{nullptr};
};

/// Has the device add its machine code to an executable, if that is its job, or finds the result in the cache.
std::shared_ptr<const Binary> finishFor(device::Device& device, std::shared_ptr<const Binary> executable);

/// A program binary loaded on a device.
class Executable {
 public:
  Executable(device::Device& device, std::shared_ptr<const Binary> binary);

  const ProgramInfo& info() const { return binary_->info; }
  /// Null if there is none of that name.
  LoadedKernel* findKernel(std::string_view name) const;

 private:
  std::shared_ptr<const Binary> binary_;
  std::shared_ptr<device::Module> module_;
  std::deque<LoadedKernel> kernels_;
  std::unordered_map<std::string_view, LoadedKernel*> byName_;
};

}  // namespace moorea::runtime
