// Each thread that joins a job starts on a share of its own, so that repeated launches find their data in the same
// core's cache, and then takes what is left of the other shares.
#include "device/host/thread_pool.h"

#include <pthread.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

#include "device/abi/bytes.h"
#include "device/host/machine.h"
#include "device/host/threads.h"

namespace moorea::device {
namespace {

constexpr unsigned kMaxShares = 64;
constexpr uint64_t kRangesPerShare = 32;
// Waking a thread costs tens of microseconds, so one stays awake about that long for the next launch.
constexpr uint64_t kSpinNanoseconds = 60'000;

template <class Condition>
bool spinUntil(Condition condition) {
  const uint64_t deadline = steadyNanoseconds() + kSpinNanoseconds;
  while (!condition()) {
    if (steadyNanoseconds() > deadline) return false;
    relaxCore();
  }
  return true;
}

class Job {
 public:
  Job(uint64_t count, uint64_t grain, unsigned threads, RangeTask task) : task_(task) {
    const uint64_t grains = divideUp(count, grain);
    const uint64_t shareGrains = divideUp(grains, std::min(threads, kMaxShares));
    shareCount_ = divideUp(grains, shareGrains);
    step_ = divideUp(shareGrains, kRangesPerShare) * grain;
    for (unsigned i = 0; i < shareCount_; ++i) {
      shares_[i].next = i * shareGrains * grain;
      shares_[i].end = std::min(count, (i + 1) * shareGrains * grain);
    }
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

  std::atomic<unsigned> helpers{0};

 private:
  struct alignas(64) Share {
    uint64_t next;  // Taken atomically; a plain integer leaves the unused shares untouched.
    uint64_t end;
  };

  void drain(Share& share) {
    while (!failed_.load(std::memory_order_relaxed)) {
      const uint64_t begin = std::atomic_ref(share.next).fetch_add(step_, std::memory_order_relaxed);
      if (begin >= share.end) return;
      task_(begin, std::min(begin + step_, share.end));
    }
  }

  std::array<Share, kMaxShares> shares_;
  unsigned shareCount_;
  uint64_t step_;
  RangeTask task_;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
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

  void run(Job& job) {
    publish(job);
    job.work(0);
    withdraw(job);
    const auto alone = [&] { return job.helpers.load(std::memory_order_acquire) == 0; };
    if (spinUntil(alone)) return;
    std::unique_lock lock(mutex_);
    helperLeft_.wait(lock, alone);
  }

 private:
  void publish(Job& job) {
    {
      const std::lock_guard lock(mutex_);
      for (; workers_ + 1 < usableCores(); ++workers_)
        startDriverThread("moorea-worker", [this, share = workers_ + 1] { serve(share); });
      open_.push_back(&job);
      hasWork_.store(true, std::memory_order_release);
    }
    workArrived_.notify_all();
  }

  void withdraw(Job& job) {
    const std::lock_guard lock(mutex_);
    std::erase(open_, &job);
    hasWork_.store(!open_.empty(), std::memory_order_relaxed);
  }

  Job& join() {
    spinUntil([&] { return hasWork_.load(std::memory_order_acquire); });
    std::unique_lock lock(mutex_);
    workArrived_.wait(lock, [&] { return !open_.empty(); });
    ++open_.front()->helpers;
    return *open_.front();
  }

  [[noreturn]] void serve(unsigned share) {
    for (;;) {
      Job& job = join();
      job.work(share);
      withdraw(job);
      {
        const std::lock_guard lock(mutex_);
        job.helpers.fetch_sub(1, std::memory_order_release);
      }
      helperLeft_.notify_all();
    }
  }

  std::mutex mutex_;
  std::condition_variable workArrived_;
  std::condition_variable helperLeft_;
  std::vector<Job*> open_;
  std::atomic<bool> hasWork_{false};
  unsigned workers_ = 0;
};

}  // namespace

void parallelFor(uint64_t count, uint64_t grain, RangeTask task) {
  if (count == 0) return;
  if (count <= grain || usableCores() == 1) return task(0, count);
  Job job(count, grain, usableCores(), task);
  Pool::instance().run(job);
  job.rethrowFailure();
}

}  // namespace moorea::device
