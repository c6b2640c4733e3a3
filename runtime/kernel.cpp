#include "runtime/kernel.h"

#include <algorithm>

namespace moorea::runtime {
namespace {

bool takeTheSameArguments(const KernelInfo& first, const KernelInfo& second) {
  return std::ranges::equal(first.arguments, second.arguments, [](const ArgumentInfo& a, const ArgumentInfo& b) {
    return a.kind == b.kind && a.size == b.size;
  });
}

}  // namespace

Kernel::Kernel(Program& program, std::string_view name) : attachment_(program) {
  bool missingSomewhere = false;
  for (const std::shared_ptr<Executable>& executable : program.executables()) {
    LoadedKernel* kernel = executable ? executable->findKernel(name) : nullptr;
    missingSomewhere |= executable && !kernel;
    loaded_.push_back(kernel ? std::shared_ptr<LoadedKernel>(executable, kernel) : nullptr);
    if (!kernel) continue;
    if (!signature_) signature_ = &kernel->info();
    require(takeTheSameArguments(*signature_, kernel->info()), CL_INVALID_KERNEL_DEFINITION, "kernel ", name,
            " takes different arguments on different devices");
  }
  require(signature_ != nullptr, CL_INVALID_KERNEL_NAME, "the program has no kernel named '", name, "'");
  require(!missingSomewhere, CL_INVALID_KERNEL_DEFINITION, "kernel ", name, " exists only on some devices");

  uint32_t valueBytes = 0;
  for (const ArgumentInfo& info : signature_->arguments) {
    const bool byValue = info.kind == ArgumentInfo::Kind::Value || info.kind == ArgumentInfo::Kind::Sampler;
    arguments_.push_back({.kind = info.kind, .valueSize = byValue ? info.size : 0, .valueOffset = valueBytes});
    valueBytes += arguments_.back().valueSize;
  }
  values_.resize(valueBytes);
}

Kernel::Kernel(const Kernel& original)
    : Counted(),
      attachment_(original.attachment_),
      loaded_(original.loaded_),
      signature_(original.signature_),
      arguments_(original.arguments_),
      values_(original.values_) {}

}  // namespace moorea::runtime
