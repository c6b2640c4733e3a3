// Sleeping on a word of memory. Unlike a condition variable, this keeps no state that fork() could leave broken.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <climits>
#include <cstdint>

namespace moorea::device {

using FutexWord = std::atomic<int32_t>;

constexpr std::chrono::nanoseconds kForever{-1};
constexpr int kAllSleepers = INT_MAX;

/// Sleeps while `word` holds `seen`. May return early for no reason.
inline void sleepOn(const FutexWord& word, int32_t seen, std::chrono::nanoseconds limit = kForever) {
  const timespec timeout{limit.count() / std::nano::den, limit.count() % std::nano::den};
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, limit == kForever ? nullptr : &timeout);
}

inline void wakeSleepers(const FutexWord& word, int count) { syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count); }

/// A condition variable that a forked child may go on using.
class Bell {
 public:
  template <class Lock>
  void wait(Lock& lock, std::chrono::nanoseconds limit = kForever) {
    const int32_t seen = rings_.load(std::memory_order_relaxed);
    lock.unlock();
    sleepOn(rings_, seen, limit);
    lock.lock();
  }

  void ring(int sleepers = 1) {
    rings_.fetch_add(1, std::memory_order_relaxed);
    wakeSleepers(rings_, sleepers);
  }

 private:
  FutexWord rings_{0};
};

}  // namespace moorea::device
