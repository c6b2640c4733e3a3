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
  bool threadCalled = false;  ///< To use the turn, which has been taken for it.
  unsigned idleThreads = 0;
};

thread_local bool hasTurn = false;
thread_local KeptCallbacks* keeper = nullptr;

CallbackQueue& callbackQueue() {
  // Never destroyed: exit handlers may still use the driver.
  static auto* const queue = new CallbackQueue;
  return *queue;
}

void useTurn(CallbackQueue& queue, std::unique_lock<std::mutex>& lock) {
  for (hasTurn = true; hasTurn && !queue.pending.empty(); lock.lock()) {
    const std::function<void()> callback = std::move(queue.pending.front());
    queue.pending.pop_front();
    lock.unlock();
    callback();
  }
  if (std::exchange(hasTurn, false)) queue.turnTaken = false;
}

void serveCallbacks() {
  CallbackQueue& queue = callbackQueue();
  std::unique_lock lock(queue.mutex);
  do {
    ++queue.idleThreads;
    while (!queue.threadCalled) queue.bell.wait(lock);
    --queue.idleThreads;
    queue.threadCalled = false;
    useTurn(queue, lock);
  } while (queue.idleThreads == 0);
}

// Has a thread come for whatever `change` leaves pending.
void changeQueue(const auto& change) noexcept try {
  CallbackQueue& queue = callbackQueue();
  const std::lock_guard lock(queue.mutex);
  change(queue);
  if (keeper || queue.turnTaken || queue.pending.empty()) return;
  queue.idleThreads != 0 ? queue.bell.ring() : device::startDriverThread("moorea-callback", serveCallbacks);
  queue.turnTaken = queue.threadCalled = true;
} catch (...) {
  reportFailure(nullptr, "starting a callback", currentFailure());
}

}  // namespace

void postCallback(std::function<void()> callback) noexcept {
  if (keeper) keeper->posted_ = true;
  changeQueue([&](CallbackQueue& queue) { queue.pending.push_back(std::move(callback)); });
}

KeptCallbacks::KeptCallbacks() { keeper = this; }

KeptCallbacks::~KeptCallbacks() {
  keeper = nullptr;
  if (posted_) changeQueue([](CallbackQueue&) {});
}

void KeptCallbacks::run() {
  keeper = nullptr;
  posted_ = false;
  CallbackQueue& queue = callbackQueue();
  std::unique_lock lock(queue.mutex);
  if (!std::exchange(queue.turnTaken, true)) useTurn(queue, lock);
}

void releaseLaterCallbacks() noexcept {
  if (std::exchange(hasTurn, false)) changeQueue([](CallbackQueue& queue) { queue.turnTaken = false; });
}

void lockCallbacksForFork() { callbackQueue().mutex.lock(); }

void unlockCallbacksAfterFork(bool inChild) {
  CallbackQueue& queue = callbackQueue();
  if (inChild) {
    queue.turnTaken = hasTurn;
    queue.threadCalled = false;
    queue.idleThreads = 0;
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
