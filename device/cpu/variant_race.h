#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace moorea::device {

/// Finds the fastest of a kernel's variants by timing them on the application's own launches.
///
/// Any variant can run any work-group, so they share each launch and no work is done twice. Their turns rotate from
/// launch to launch, which evens out cheap and dear parts of the grid. Thread-safe.
class VariantRace {
 public:
  explicit VariantRace(size_t variants);

  bool isOver() const { return over_.load(std::memory_order_acquire); }
  /// The winner, or who is to run the `piece`th piece of the current launch.
  size_t variantFor(uint64_t piece);
  void record(size_t variant, uint64_t items, uint64_t nanoseconds);
  void endLaunch();
  /// The most that a variant should run at a time during the race.
  uint64_t itemsPerTurn() const { return itemsPerTurn_; }

 private:
  struct Runner {
    size_t variant;
    bool warm = false;
    uint64_t samples = 0;
    uint64_t items = 0;
    uint64_t nanoseconds = 0;

    double cost() const { return static_cast<double>(nanoseconds) / static_cast<double>(items); }
  };

  void dropSlowerThan(double ratio, uint64_t leastSamples);

  // Never waited for: a sample can be spared, and a forked child may inherit it locked.
  std::atomic<uint64_t> itemsPerTurn_{1};
  std::mutex mutex_;
  std::vector<Runner> runners_;
  uint64_t launches_ = 0;
  std::atomic<size_t> leader_{0};
  std::atomic<bool> over_;
};

}  // namespace moorea::device
