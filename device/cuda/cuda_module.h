#pragma once

#include <atomic>

#include "device/cuda/card.h"

namespace moorea::device::cuda {

struct CudaEntry final : Entry {
  FunctionHandle function = nullptr;
  uint64_t serial = 0;  ///< Unlike the handle, never used again for another function.
  uint32_t hiddenOffset = 0;
  mutable std::atomic<uint64_t> runTime{0};

  uint64_t takeRunTime() const override { return runTime.exchange(0, std::memory_order_relaxed); }
};

/// Has the driver turn an executable's PTX into machine code, unless it already holds some from the same finisher.
Binary finishExecutable(const Card& card, const Capabilities& capabilities, const Binary& executable);

std::unique_ptr<Module> loadExecutable(const Card& card, const Capabilities& capabilities, const Binary& finished);

}  // namespace moorea::device::cuda
