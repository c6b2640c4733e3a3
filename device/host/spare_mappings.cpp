#include "device/host/spare_mappings.h"

#include <pthread.h>
#include <sys/mman.h>

#include <algorithm>
#include <chrono>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "device/host/threads.h"

namespace moorea::device {
namespace {

constexpr size_t kMostBytes = size_t{512} << 20;
constexpr std::chrono::milliseconds kKeptFor{500};

class Spares {
 public:
  // Never destroyed, because exit handlers may still release buffers.
  static Spares& instance() {
    static Spares* const spares = [] {
      pthread_atfork([] { instance().mutex_.lock(); }, [] { instance().mutex_.unlock(); },
                     [] { instance().restartInChild(); });
      return new Spares;
    }();
    return *spares;
  }

  MappedRange take(size_t bytes) {
    const std::lock_guard lock(mutex_);
    // The newest is the likeliest to be in the processor's cache.
    const auto found = std::find_if(kept_.rbegin(), kept_.rend(), [&](MappedRange spare) {
      return spare.size() >= bytes && spare.size() - bytes <= bytes / 4;
    });
    if (found == kept_.rend()) {
      shrinkTo(bytes_ - std::min(bytes_, bytes));
      return {};
    }
    const MappedRange spare = *found;
    kept_.erase(std::next(found).base());
    bytes_ -= spare.size();
    return spare;
  }

  void keep(MappedRange mapping) {
    const std::lock_guard lock(mutex_);
    if (!swept_) startDriverThread("moorea-sweep", [this] { sweepOnceQuiet(); });
    swept_ = recentlyUsed_ = true;
    shrinkTo(kMostBytes - mapping.size());
    kept_.push_back(mapping);
    bytes_ += mapping.size();
  }

 private:
  void shrinkTo(size_t bytes) {
    for (; bytes_ > bytes; kept_.erase(kept_.begin())) {
      munmap(kept_.front().data(), kept_.front().size());
      bytes_ -= kept_.front().size();
    }
  }

  void sweepOnceQuiet() {
    std::unique_lock lock(mutex_);
    while (std::exchange(recentlyUsed_, false)) {
      lock.unlock();
      std::this_thread::sleep_for(kKeptFor);
      lock.lock();
    }
    shrinkTo(0);
    swept_ = false;
  }

  void restartInChild() {
    shrinkTo(0);
    swept_ = false;
    mutex_.unlock();
  }

  std::mutex mutex_;
  std::vector<MappedRange> kept_;  ///< The oldest first.
  size_t bytes_ = 0;
  bool swept_ = false;  ///< A thread is waiting to unmap them all.
  bool recentlyUsed_ = false;
};

}  // namespace

MappedRange takeSpareMapping(size_t bytes) { return Spares::instance().take(bytes); }

void retireMapping(MappedRange mapping) noexcept {
  try {
    if (mapping.size() <= kMostBytes) return Spares::instance().keep(mapping);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is unmapped instead.
  }
  munmap(mapping.data(), mapping.size());
}

}  // namespace moorea::device
