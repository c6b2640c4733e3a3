// Calls into the application. They run on a thread that has nothing else to do, so a callback may take the
// application's locks, call any OpenCL function and even block, without holding up commands.
#pragma once

#include <functional>
#include <mutex>
#include <vector>

namespace moorea::runtime {

/// Callbacks start in the order posted, one after the other.
void postCallback(std::function<void()> callback) noexcept;

/// Waking a thread takes longer than most callbacks run. While one of these exists, what its thread posts wakes nobody,
/// and whatever it has not run itself is handed over at the end.
class KeptCallbacks {
 public:
  KeptCallbacks();
  KeptCallbacks(const KeptCallbacks&) = delete;
  KeptCallbacks& operator=(const KeptCallbacks&) = delete;
  ~KeptCallbacks();

  bool empty() const { return !posted_; }
  /// Runs all that are due, unless another thread is doing so. The caller holds no lock.
  void run();

 private:
  friend void postCallback(std::function<void()> callback) noexcept;

  bool posted_ = false;
};

/// Call before sleeping for an event. If this thread is inside a callback, later ones go on without it.
void releaseLaterCallbacks() noexcept;

/// For fork(): the child has none of the parent's threads.
void lockCallbacksForFork();
void unlockCallbacksAfterFork(bool inChild);

/// While one exists, its thread is in the middle of a command, and must post callbacks instead of calling them.
class DeferCallbacks {
 public:
  DeferCallbacks() { ++depth; }
  DeferCallbacks(const DeferCallbacks&) = delete;
  DeferCallbacks& operator=(const DeferCallbacks&) = delete;
  ~DeferCallbacks() { --depth; }

  static bool active() { return depth != 0; }

 private:
  static inline thread_local unsigned depth = 0;
};

/// What an application wants called when an object is destroyed.
class DestructorCallbacks {
 public:
  void add(std::function<void()> callback);

  /// Calls them, the newest first.
  void run() noexcept {
    if (!callbacks_.empty()) runAll();
  }

 private:
  void runAll() noexcept;

  std::mutex mutex_;
  std::vector<std::function<void()>> callbacks_;
};

}  // namespace moorea::runtime
