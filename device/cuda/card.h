#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "device/cuda/driver.h"
#include "device/device.h"

namespace moorea::device::cuda {

/// A card's CUDA context and its memory. Thread-safe, and kept for the life of the process.
///
/// The context is not the primary one, which an application's own use of CUDA may configure and reset.
class Card {
 public:
  /// Makes the context current for a scope, and then gives the thread its own back.
  class Scope {
   public:
    explicit Scope(const Card& card) : pushed_(driver().cuCtxPushCurrent(card.context_) == Result::Success) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() {
      if (ContextHandle popped = nullptr; pushed_) driver().cuCtxPopCurrent(&popped);
    }

   private:
    bool pushed_;
  };

  /// Gives a handle back to the driver.
  template <class Handle>
  struct Releaser {
    const Card* card;
    Result (*release)(Handle);

    void operator()(Handle handle) const {
      const Scope scope(*card);
      release(handle);
    }
  };
  template <class Handle>
  using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Handle>>;

  /// A little pinned memory for a piece of a large transfer, and an event that says when the piece has crossed.
  struct Ferry {
    static constexpr size_t kBytes = size_t{1} << 20;

    Owned<EventHandle> arrival;
    std::unique_ptr<Allocation> memory;
  };

  explicit Card(DeviceHandle device);

  template <class Handle>
  Owned<Handle> own(Handle handle, Result (*release)(Handle)) const {
    return {handle, {this, release}};
  }

  std::unique_ptr<Allocation> allocate(size_t bytes, Placement placement) const;
  Owned<StreamHandle> createStream() const;
  Owned<EventHandle> createEvent(unsigned flags) const;

  /// A word of pinned memory for the life of the process, or null once all are given out.
  uint32_t* takeSignalWord();

  Ferry takeFerry();
  void giveBack(Ferry ferry);

 private:
  ContextHandle context_ = nullptr;
  PoolHandle pool_ = nullptr;
  Owned<StreamHandle> poolStream_;  ///< Never has other work, so nothing that is queued on it waits.

  std::unique_ptr<Allocation> signalWords_;  ///< Pinned at the start, since pinning may wait for running kernels.
  std::atomic<size_t> signalWordsTaken_{0};

  std::mutex ferriesMutex_;
  std::vector<Ferry> ferries_;
};

}  // namespace moorea::device::cuda
