#include "runtime/executable.h"

#include "device/abi/binary_format.h"
#include "device/abi/byte_io.h"
#include "device/abi/digest.h"
#include "runtime/compiler/program_cache.h"
#include "runtime/specializer.h"

namespace moorea::runtime {

LoadedKernel::LoadedKernel(device::Device& device, const std::shared_ptr<const Binary>& binary,
                           const std::shared_ptr<device::Module>& module, size_t index)
    : binary_(*binary), module_(*module), index_(index) {
  if (device.capabilities().specializes && !binary->info.intermediate.empty())
    specializer_ = std::make_shared<Specializer>(device, module, binary, index);
}

void LoadedKernel::launch(device::Stream& stream, const PackedLaunch& launch) {
  if (specializer_)
    specializer_->launch(stream, launch, generalEntry());
  else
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

std::shared_ptr<const Binary> finishFor(device::Device& device, std::shared_ptr<const Binary> executable) {
  const std::string& finisher = device.capabilities().finisher;
  if (finisher.empty()) return executable;
  const ProgramCache cache = ProgramCache::standard();
  const std::string key = digestOf(executable->image, checksumOf(bytesOfText(finisher)));
  if (std::optional<Bytes> image = cache.find(key))
    if (std::optional<ProgramInfo> info = describeBinary(*image))
      return std::make_shared<const Binary>(Binary{std::move(*image), std::move(*info)});
  auto finished = std::make_shared<const Binary>(device.finish(*executable));
  cache.store(key, finished->image);
  return finished;
}

Executable::Executable(device::Device& device, std::shared_ptr<const Binary> binary)
    : binary_(std::move(binary)), module_(device.load(*binary_)) {
  for (size_t index = 0; index < info().kernels.size(); ++index)
    byName_.emplace(info().kernels[index].name, &kernels_.emplace_back(device, binary_, module_, index));
}

LoadedKernel* Executable::findKernel(std::string_view name) const {
  const auto found = byName_.find(name);
  return found == byName_.end() ? nullptr : found->second;
}

}  // namespace moorea::runtime
