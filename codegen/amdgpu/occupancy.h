#pragma once

#include "device/abi/inspection.h"
#include "device/abi/program_info.h"

namespace llvm {
class MCSubtargetInfo;
}

namespace moorea {

/// What the waves that run together must share: a compute unit, or a pair of them from gfx10 on.
class ComputeUnit {
 public:
  explicit ComputeUnit(const llvm::MCSubtargetInfo& processor);

  /// The most work-items whose registers fit at once, as those of a group must.
  uint32_t largestGroup(const KernelInfo& kernel) const;

  /// Takes no account of the memory of `local` arguments, whose size only a launch knows.
  Occupancy occupancyOf(const KernelInfo& kernel) const;

 private:
  static constexpr uint32_t kSimds = 4;

  uint32_t wavesByVectorRegisters(const KernelInfo& kernel) const;
  uint32_t wavesByScalarRegisters(const KernelInfo& kernel) const;
  uint32_t wavesByRegisters(const KernelInfo& kernel) const;
  /// Waves on a SIMD when it has only whole groups, each with `localBytes`, and registers for `wavesPerSimd`.
  uint32_t wavesInGroups(uint32_t wavesPerGroup, uint32_t localBytes, uint32_t wavesPerSimd) const;

  unsigned generation_;
  uint32_t wavesPerSimd_ = 10;
  uint32_t vectorRegisterWords_ = 256 * 64;  ///< Of a SIMD, in all lanes together.
  uint32_t vectorGranuleWords_ = 4 * 64;
  uint32_t localBytes_ = 65536;
  uint32_t barriers_ = 16;
};

}  // namespace moorea
