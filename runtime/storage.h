#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/context.h"
#include "runtime/residency.h"

namespace moorea::runtime {

enum class Access : uint8_t {
  Read,
  ReadWrite,
  Overwrite,  ///< Every byte is written, so the old contents need not be brought.
};

/// The bytes behind a memory object and its sub-buffers. Thread-safe.
///
/// There is one copy on the host, and one on each device that cannot use the host's in place. A copy is allocated when
/// first asked for and never moves, so addresses can be taken at enqueue time and the bytes brought at run time.
class Storage {
 public:
  /// `applicationMemory`, if not null, is the host's copy and holds the contents.
  Storage(const Context& context, size_t size, std::byte* applicationMemory)
      : context_(context), size_(size), host_(applicationMemory), startsOnHost_(applicationMemory != nullptr) {}

  Address address(Slot slot) { return unified() ? views_[slot].address : allocateFor(slot); }
  std::byte* host();
  /// Has devices with memory of their own use the host's copy too. Must come before any other call.
  void shareWithAllDevices() { shared_ = true; }

  /// Makes a range current on a device that is about to use it. Expects an earlier call of address().
  void acquire(Slot slot, ByteRange range, Access access) {
    if (!unified()) acquireCopy(slot, range, access);
  }
  void acquireOnHost(ByteRange range, Access access) {
    if (!unified()) acquireCopy(kHost, range, access);
  }

  /// Whether all devices are known to use the host's copy, which leaves nothing to track.
  bool unified() const { return unified_.load(std::memory_order_acquire); }

 private:
  static constexpr Slot kHost = Context::kMaxDevices;

  struct View {
    Address address = 0;
    bool usesHostCopy = false;
    std::unique_ptr<device::Allocation> allocation;
  };

  Address allocateFor(Slot slot);
  void prepareViews();
  void prepareHost();
  void acquireCopy(Slot slot, ByteRange range, Access access);
  void download(Slot from, ByteRange range);
  void upload(Slot to, ByteRange range);

  const Context& context_;
  size_t size_;
  std::byte* host_;
  bool startsOnHost_;
  bool shared_ = false;
  bool hostPrepared_ = false;
  std::atomic<bool> unified_{false};

  std::mutex mutex_;
  std::unique_ptr<device::Allocation> hostAllocation_;
  std::vector<View> views_;  ///< After hostAllocation_, which they may import.
  Residency residency_;
};

}  // namespace moorea::runtime
