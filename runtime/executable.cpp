#include "runtime/executable.h"

namespace moorea::runtime {

void LoadedKernel::launch(device::Stream& stream, const PackedLaunch& launch) {
  stream.launch(generalEntry(), launch.grid, launch.kernarg);
}

const device::Entry& LoadedKernel::generalEntry() {
  const device::Entry* entry = entry_.load(std::memory_order_acquire);
  if (!entry) {
    entry = &module_.entry(index_);
    entry_.store(entry, std::memory_order_release);
  }
  return *entry;
}

Executable::Executable(device::Device& device, std::shared_ptr<const Binary> binary)
    : binary_(std::move(binary)), module_(device.load(*binary_)) {
  for (size_t index = 0; index < info().kernels.size(); ++index)
    byName_.emplace(info().kernels[index].name, &kernels_.emplace_back(*binary_, *module_, index));
}

LoadedKernel* Executable::findKernel(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

}  // namespace moorea::runtime
