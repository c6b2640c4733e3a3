#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>

namespace moorea::device {

/// Threads that update the same words by atomics spend their time passing cache lines, and one alone may be several
/// times as fast. So a launch now and then starts alone, and stays so while it keeps ahead of the shared launches'
/// pace.
///
/// Launches from several threads may mix up its figures, which costs only speed.
class SoloTrial {
 public:
  /// Whether the next launch is to start alone.
  bool isDue() { return sharedPace_ != 0 && pause_-- <= 0; }

  bool keepsAhead(uint64_t items, uint64_t nanoseconds) const { return 1000 * nanoseconds < items * sharedPace_; }

  void recordShared(uint64_t items, uint64_t nanoseconds) { sharedPace_ = 1000 * nanoseconds / items; }

  void recordWin() {
    nextPause_ = 1;
    // The data may have changed.
    if (++wins_ % kWinsPerSharedLaunch == 0) pause_ = 1;
  }

  void recordLoss() {
    pause_ = nextPause_.load();
    nextPause_ = std::min(2 * nextPause_, kLongestPause);
  }

 private:
  static constexpr unsigned kWinsPerSharedLaunch = 64;
  static constexpr int64_t kLongestPause = 1024;

  std::atomic<uint64_t> sharedPace_{0};  ///< Picoseconds for each item.
  std::atomic<int64_t> pause_{0};        ///< Launches until the next trial.
  std::atomic<int64_t> nextPause_{1};
  std::atomic<unsigned> wins_{0};
};

}  // namespace moorea::device
