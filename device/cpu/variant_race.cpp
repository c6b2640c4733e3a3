#include "device/cpu/variant_race.h"

#include <algorithm>
#include <utility>

namespace moorea::device {
namespace {

constexpr uint64_t kLeastSamples = 4;
// A variant this much slower than the best is dropped: at any time, and once it has seen all parts of the grid.
constexpr double kHopelessRatio = 3;
constexpr double kBeatenRatio = 1.35;
// The race ends after whole rotations that took at least the first of these, and after the second in any case.
constexpr uint64_t kShortestNanoseconds = 20'000'000;
constexpr uint64_t kLongestNanoseconds = 200'000'000;

// Turns grow until the fastest variant takes this long for one. A long launch then loses little to the slow ones.
constexpr uint64_t kTurnNanoseconds = 1'000'000;

// A turn this long says enough by itself.
constexpr uint64_t kTellingNanoseconds = 10'000'000;

}  // namespace

VariantRace::VariantRace(size_t variants) : over_(variants == 1) {
  for (size_t variant = 0; variant < variants; ++variant) runners_.push_back({variant});
}

size_t VariantRace::variantFor(uint64_t piece) {
  if (isOver()) return leader_;
  const std::unique_lock lock(mutex_, std::try_to_lock);
  return lock ? runners_[(piece + launches_) % runners_.size()].variant : leader_.load();
}

void VariantRace::record(size_t variant, uint64_t items, uint64_t nanoseconds) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || isOver()) return;
  if (items >= itemsPerTurn_ && nanoseconds < kTurnNanoseconds) {
    itemsPerTurn_ = std::max(2 * items, items * (kTurnNanoseconds / 2 / (nanoseconds + 1)));
    return;
  }
  const auto runner = std::ranges::find(runners_, variant, &Runner::variant);
  if (runner == runners_.end() || (!std::exchange(runner->warm, true) && nanoseconds < kTellingNanoseconds)) return;
  runner->samples += nanoseconds < kTellingNanoseconds ? 1 : kLeastSamples;
  runner->items += items;
  runner->nanoseconds += nanoseconds;
  dropSlowerThan(kHopelessRatio, kLeastSamples);
}

void VariantRace::endLaunch() {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock || isOver()) return;
  ++launches_;
  dropSlowerThan(kBeatenRatio, 2 * kLeastSamples);
  uint64_t total = 0;
  for (const Runner& runner : runners_) total += runner.nanoseconds;
  if (launches_ % runners_.size() == 0 && total >= kShortestNanoseconds) over_ = true;
}

void VariantRace::dropSlowerThan(double ratio, uint64_t leastSamples) {
  if (std::ranges::min(runners_, {}, &Runner::samples).samples == 0) return;
  const Runner best = std::ranges::min(runners_, {}, &Runner::cost);
  leader_ = best.variant;
  const auto isSlower = [&](const Runner& runner) {
    return std::min(runner.samples, best.samples) >= leastSamples && runner.cost() > ratio * best.cost();
  };
  if (std::erase_if(runners_, isSlower) > 0) {
    // The turns change, so the sums so far are not comparable with those to come.
    for (Runner& runner : runners_) runner = {runner.variant, true};
    launches_ = 0;
  }
  if (runners_.size() == 1 || best.nanoseconds * runners_.size() >= kLongestNanoseconds) over_ = true;
}

}  // namespace moorea::device
