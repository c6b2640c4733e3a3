#include "runtime/callbacks.h"

#include <deque>
#include <utility>

#include "device/host/futex.h"
#include "device/host/threads.h"
#include "runtime/failure.h"

namespace moorea::runtime {
namespace {

/// One thread at a time has the turn to start callbacks.
struct CallbackQueue {
  std::mutex mutex;
  device::Bell bell;
  std::deque<std::function<void()>> pending;
  bool turnTaken = false;
  bool threadWaiting = false;
};

thread_local bool hasTurn = false;

CallbackQueue& callbackQueue() {
  // Never destroyed: exit handlers may still use the driver.
  static auto* const queue = new CallbackQueue;
  return *queue;
}

void serveCallbacks() {
  CallbackQueue& queue = callbackQueue();
  hasTurn = true;
  while (hasTurn) {
    std::unique_lock lock(queue.mutex);
    while (queue.pending.empty()) {
      queue.threadWaiting = true;
      queue.bell.wait(lock);
    }
    const std::function<void()> callback = std::move(queue.pending.front());
    queue.pending.pop_front();
    lock.unlock();
    callback();
  }
}

void ensureServed(CallbackQueue& queue) {
  if (queue.pending.empty()) return;
  if (std::exchange(queue.threadWaiting, false)) queue.bell.ring();
  if (queue.turnTaken) return;
  device::startDriverThread("moorea-callback", serveCallbacks);
  queue.turnTaken = true;
}

}  // namespace

void postCallback(std::function<void()> callback) noexcept try {
  CallbackQueue& queue = callbackQueue();
  const std::lock_guard lock(queue.mutex);
  queue.pending.push_back(std::move(callback));
  ensureServed(queue);
} catch (...) {
  reportFailure(nullptr, "starting a callback", currentFailure());
}

void releaseLaterCallbacks() noexcept try {
  if (!std::exchange(hasTurn, false)) return;
  CallbackQueue& queue = callbackQueue();
  const std::lock_guard lock(queue.mutex);
  queue.turnTaken = false;
  ensureServed(queue);
} catch (...) {
  reportFailure(nullptr, "starting a callback", currentFailure());
}

void lockCallbacksForFork() { callbackQueue().mutex.lock(); }

void unlockCallbacksAfterFork(bool inChild) {
  CallbackQueue& queue = callbackQueue();
  if (inChild) {
    queue.turnTaken = hasTurn;
    queue.threadWaiting = false;
  }
  queue.mutex.unlock();
}

void DestructorCallbacks::add(std::function<void()> callback) {
  const std::lock_guard lock(mutex_);
  callbacks_.push_back(std::move(callback));
}

void DestructorCallbacks::runAll() noexcept {
  for (; !callbacks_.empty(); callbacks_.pop_back()) {
    if (DeferCallbacks::active())
      postCallback(std::move(callbacks_.back()));
    else
      callbacks_.back()();
  }
}

}  // namespace moorea::runtime
