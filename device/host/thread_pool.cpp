// Each thread that joins a job starts on a share of its own, so that repeated launches find their data in the same
// core's cache, and then takes what is left of the other shares.
//
// Nothing here takes a lock. While jobs follow one another closely, nothing makes a system call either.
#include "device/host/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <utility>

#include "device/abi/bytes.h"
#include "device/host/futex.h"
#include "device/host/machine.h"
#include "device/host/threads.h"

namespace moorea::device {
namespace {

constexpr size_t kCacheLine = 64;
constexpr unsigned kMaxShares = 64;
// Further callers at one time work alone.
constexpr unsigned kMaxJobs = 8;
// Waking a thread costs tens of microseconds, so one stays awake about that long for the next launch.
constexpr uint64_t kSpinNanoseconds = 60'000;

thread_local unsigned coreLimit = UINT_MAX;

template <class Condition>
bool spinUntil(Condition condition) {
  constexpr int kLooksPerClockReading = 16;
  for (uint64_t deadline = 0;;) {
    for (int look = 0; look < kLooksPerClockReading; ++look) {
      if (condition()) return true;
      relaxCore();
    }
    const uint64_t now = steadyNanoseconds();
    if (deadline == 0) deadline = now + kSpinNanoseconds;
    if (now > deadline) return false;
  }
}

class Job {
 public:
  Job(uint64_t count, uint64_t grain, unsigned threads, RangeTask task)
      : task_(task), count_(count), grain_(grain), grains_(divideUp(count, grain)) {
    const uint64_t shareGrains = divideUp(grains_, std::min(threads, kMaxShares));
    shareCount_ = divideUp(grains_, shareGrains);
    longestRange_ = divideUp(shareGrains, 8);
    shortestRange_ = divideUp(shareGrains, 128);
    for (unsigned i = 0; i < shareCount_; ++i) shares_[i] = {i * shareGrains, std::min(grains_, (i + 1) * shareGrains)};
  }

  void work(unsigned firstShare) {
    try {
      for (unsigned i = 0; i < shareCount_; ++i) drain(shares_[(firstShare + i) % shareCount_]);
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  void rethrowFailure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// In grains.
  struct alignas(kCacheLine) Share {
    uint64_t next;  // Taken atomically; a plain integer leaves the unused shares untouched.
    uint64_t end;
  };

  // Ranges shrink towards a share's end, so that few are needed and yet all threads finish together.
  void drain(Share& share) {
    const std::atomic_ref next(share.next);
    uint64_t begin = next.load(std::memory_order_relaxed);
    while (begin < share.end && !failed_.load(std::memory_order_relaxed)) {
      const uint64_t end =
          std::min(share.end, begin + std::clamp((share.end - begin) / 3, shortestRange_, longestRange_));
      if (!next.compare_exchange_weak(begin, end, std::memory_order_relaxed)) continue;
      task_(begin * grain_, end == grains_ ? count_ : end * grain_);
      begin = end;
    }
  }

  RangeTask task_;
  uint64_t count_;
  uint64_t grain_;
  uint64_t grains_;
  uint64_t shortestRange_;
  uint64_t longestRange_;
  unsigned shareCount_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
  std::array<Share, kMaxShares> shares_;
};

/// Where one caller offers its job. The job lives on the caller's stack, so helpers are counted in and out.
class alignas(kCacheLine) Stall {
 public:
  bool isOpen() const { return state_.load() & kSeats; }

  bool tryOpen(Job& job, unsigned seats) {
    if (taken_.exchange(true, std::memory_order_acquire)) return false;
    job_ = &job;
    state_.store(std::min<int32_t>(seats, kSeats));
    return true;
  }

  void help(unsigned share) {
    for (int32_t state = state_.load(std::memory_order_relaxed);;) {
      if (!(state & kSeats)) return;
      if (state_.compare_exchange_weak(state, state - 1 + kHelper, std::memory_order_acquire)) break;
    }
    job_->work(share);
    // All ranges are taken by now, so no other helper need come.
    state_.fetch_and(~kSeats, std::memory_order_relaxed);
    if (state_.fetch_sub(kHelper, std::memory_order_release) == (kHelper | kCallerAsleep)) wakeSleepers(state_, 1);
  }

  /// Returns once the helpers have left.
  void close() {
    state_.fetch_and(~kSeats, std::memory_order_relaxed);
    if (!spinUntil([&] { return state_.load(std::memory_order_acquire) == 0; })) {
      for (int32_t state = state_.fetch_or(kCallerAsleep) | kCallerAsleep; state != kCallerAsleep;
           state = state_.load())
        sleepOn(state_, state);
    }
    taken_.store(false, std::memory_order_release);
  }

 private:
  static constexpr int32_t kSeats = 0xfff;  ///< The bits that count how many more helpers may come.
  static constexpr int32_t kCallerAsleep = 0x1000;
  static constexpr int32_t kHelper = 0x2000;  ///< The unit of the count that fills the rest of the word.

  FutexWord state_{0};
  std::atomic<bool> taken_{false};
  Job* job_ = nullptr;
};

class Pool {
 public:
  // Never destroyed, because exit handlers may still launch kernels. A forked child has none of its threads.
  static Pool& instance() {
    static std::atomic<Pool*> current = [] {
      pthread_atfork(nullptr, nullptr, [] { current = new Pool; });
      return new Pool;
    }();
    return *current;
  }

  void run(Job& job, unsigned helpers) {
    const auto stall = std::ranges::find_if(stalls_, [&](Stall& candidate) { return candidate.tryOpen(job, helpers); });
    if (stall == stalls_.end()) return job.work(0);
    callHelpers(helpers);
    job.work(0);
    stall->close();
  }

 private:
  void callHelpers(unsigned wanted) {
    unsigned started = started_.load(std::memory_order_relaxed);
    // A helper that goes to sleep counts itself before its last look at the stalls, so one of us sees the other.
    if (const unsigned asleep = asleep_.load(); asleep != 0 && started < wanted + asleep) {
      bell_.fetch_add(1);
      wakeSleepers(bell_, static_cast<int>(wanted));
    }
    while (started < wanted) {
      if (!started_.compare_exchange_weak(started, started + 1, std::memory_order_relaxed)) continue;
      try {
        startDriverThread("moorea-worker", [this, share = ++started] { serve(share); });
      } catch (const std::exception&) {
        return;  // The job gets done by those who are there.
      }
    }
  }

  [[noreturn]] void serve(unsigned share) {
    const auto anyOpen = [&] { return std::ranges::any_of(stalls_, &Stall::isOpen); };
    for (;;) {
      for (Stall& stall : stalls_) stall.help(share);
      if (spinUntil(anyOpen)) continue;
      const int32_t rings = bell_.load();
      asleep_.fetch_add(1);
      if (!anyOpen()) sleepOn(bell_, rings);
      asleep_.fetch_sub(1);
    }
  }

  std::array<Stall, kMaxJobs> stalls_;
  std::atomic<unsigned> started_{0};
  std::atomic<unsigned> asleep_{0};
  FutexWord bell_{0};
};

}  // namespace

void parallelFor(uint64_t count, uint64_t grain, RangeTask task) {
  if (count == 0) return;
  if (count <= grain) return task(0, count);
  const auto threads = static_cast<unsigned>(std::min<uint64_t>({divideUp(count, grain), usableCores(), coreLimit}));
  if (threads == 1) return task(0, count);
  Job job(count, grain, threads, task);
  Pool::instance().run(job, threads - 1);
  job.rethrowFailure();
}

CoreLimit::CoreLimit(unsigned cores) : outer_(std::exchange(coreLimit, cores)) {}

CoreLimit::~CoreLimit() { coreLimit = outer_; }

}  // namespace moorea::device
