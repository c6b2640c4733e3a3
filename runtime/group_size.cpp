#include "runtime/group_size.h"

#include <algorithm>

namespace moorea::runtime {
namespace {

// More groups than compute units, so that uneven groups even out.
constexpr uint64_t kGroupsPerComputeUnit = 4;

/// The largest multiple of `step` up to `limit` that divides `count`, or 0.
uint64_t largestDivisor(uint64_t count, uint64_t limit, uint64_t step = 1) {
  if (count % step != 0) return 0;
  uint64_t divisor = std::min(count, limit) / step * step;
  while (divisor != 0 && count % divisor != 0) divisor -= step;
  return divisor;
}

uint64_t chooseWidth(uint64_t count, uint64_t aim, uint64_t limit, uint64_t wave) {
  if (const uint64_t wholeWaves = largestDivisor(count, aim, wave)) return wholeWaves;
  const uint64_t width = largestDivisor(count, aim);
  if (2 * width > wave) return width;
  // Most lanes would idle, which is worse than a group above the aim.
  for (uint64_t wider = aim + 1; wider <= std::min(count, limit); ++wider)
    if (count % wider == 0) return wider;
  return width;
}

}  // namespace

std::array<uint32_t, 3> chooseGroupSize(const std::array<uint64_t, 3>& items, const KernelInfo& kernel,
                                        const device::Capabilities& device) {
  const uint64_t limit = std::max(kernel.maxGroupSize, 1U);
  const uint64_t wave = std::clamp<uint64_t>(kernel.groupSizeMultiple, 1, limit);
  const uint64_t share = items[0] * items[1] * items[2] / (device.computeUnits * kGroupsPerComputeUnit);
  const uint64_t aim = std::clamp<uint64_t>(std::min<uint64_t>(share, device.preferredGroupSize), wave, limit);

  const uint64_t x = chooseWidth(items[0], aim, limit, wave);
  const uint64_t y = largestDivisor(items[1], std::max<uint64_t>(aim / x, 1));
  const uint64_t z = largestDivisor(items[2], std::clamp<uint64_t>(aim / (x * y), 1, device.maxGroupDepth));
  return {static_cast<uint32_t>(x), static_cast<uint32_t>(y), static_cast<uint32_t>(z)};
}

}  // namespace moorea::runtime
