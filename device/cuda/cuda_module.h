#pragma once

#include <atomic>

#include "device/cpu/variant_race.h"
#include "device/cuda/card.h"

namespace moorea::device::cuda {

struct CudaEntry final : Entry {
  std::string name;
  FunctionHandle function = nullptr;
  uint64_t serial = 0;  ///< Unlike the handle, never used again for another function.
  uint32_t hiddenOffset = 0;
  mutable std::atomic<uint64_t> runTime{0};

  /// Of specialised code, which is not always the faster: the general code, and which of the two has proved to be.
  const CudaEntry* general = nullptr;
  mutable VariantRace race{2};

  uint64_t takeRunTime() const override { return runTime.exchange(0, std::memory_order_relaxed); }
};

/// Has the driver turn an executable's PTX into machine code, unless it already holds some from the same finisher.
Binary finishExecutable(const Card& card, const Capabilities& capabilities, const Binary& executable);

std::unique_ptr<Module> loadExecutable(const Card& card, const Capabilities& capabilities, const Binary& finished);

}  // namespace moorea::device::cuda
