#include "device/cuda/card.h"

#include "device/host/host_memory.h"

namespace moorea::device::cuda {
namespace {

// Freed memory beyond this goes back to the card, for other processes.
constexpr uint64_t kSpareBytes = uint64_t{256} << 20;

constexpr size_t kSignalWords = 256;
constexpr size_t kSignalSpacing = 64;

// From a pool, because cuMemFree() would wait for every kernel that is running.
class DeviceMemory final : public Allocation {
 public:
  DeviceMemory(const Card& card, PoolHandle pool, StreamHandle stream, size_t bytes) : card_(card), stream_(stream) {
    const Card::Scope scope(card);
    check(driver().cuMemAllocFromPoolAsync(&address, bytes, pool, stream), "allocate memory on the card",
          CL_MEM_OBJECT_ALLOCATION_FAILURE);
    check(driver().cuStreamSynchronize(stream), "allocate memory on the card");
  }
  ~DeviceMemory() override {
    const Card::Scope scope(card_);
    driver().cuMemFreeAsync(address, stream_);
    driver().cuStreamSynchronize(stream_);
  }

 private:
  const Card& card_;
  StreamHandle stream_;
};

class PinnedMemory final : public Allocation {
 public:
  PinnedMemory(const Card& card, size_t bytes) {
    const Card::Scope scope(card);
    void* pointer = nullptr;
    check(driver().cuMemHostAlloc(&pointer, bytes, kHostPortableAndMapped), "pin host memory",
          CL_MEM_OBJECT_ALLOCATION_FAILURE);
    memory_ = card.own(pointer, driver().cuMemFreeHost);
    host = static_cast<std::byte*>(pointer);
    address = reinterpret_cast<Address>(pointer);
  }

 private:
  Card::Owned<void*> memory_;
};

// Pinning takes longer than the transfers that it would speed up, for all but the busiest buffers.
class OrdinaryMemory final : public Allocation {
 public:
  explicit OrdinaryMemory(size_t bytes) : memory_(bytes) { host = memory_.data(); }

 private:
  HostMemory memory_;
};

}  // namespace

Card::Card(DeviceHandle device) {
  check(withSignalsBlocked([&] { return driver().cuCtxCreate(&context_, 0, device); }), "open the card",
        CL_DEVICE_NOT_AVAILABLE);
  driver().cuCtxPopCurrent(&context_);

  const Scope scope(*this);
  const PoolProperties properties{.device = device};
  check(driver().cuMemPoolCreate(&pool_, &properties), "make a memory pool");
  uint64_t spareBytes = kSpareBytes;
  check(driver().cuMemPoolSetAttribute(pool_, kPoolReleaseThreshold, &spareBytes), "make a memory pool");
  poolStream_ = createStream();
  signalWords_ = allocate(kSignalWords * kSignalSpacing, Placement::HostVisible);
}

std::unique_ptr<Allocation> Card::allocate(size_t bytes, Placement placement) const {
  if (placement == Placement::Host) return std::make_unique<OrdinaryMemory>(bytes);
  if (placement == Placement::HostVisible) return std::make_unique<PinnedMemory>(*this, bytes);
  return std::make_unique<DeviceMemory>(*this, pool_, poolStream_.get(), bytes);
}

Card::Owned<StreamHandle> Card::createStream() const {
  const Scope scope(*this);
  StreamHandle stream = nullptr;
  check(driver().cuStreamCreate(&stream, kStreamNonBlocking), "make a stream");
  return own(stream, driver().cuStreamDestroy);
}

Card::Owned<EventHandle> Card::createEvent(unsigned flags) const {
  const Scope scope(*this);
  EventHandle event = nullptr;
  check(driver().cuEventCreate(&event, flags), "make an event");
  return own(event, driver().cuEventDestroy);
}

uint32_t* Card::takeSignalWord() {
  const size_t index = signalWordsTaken_++;
  return index < kSignalWords ? new (signalWords_->host + index * kSignalSpacing) uint32_t{0} : nullptr;
}

Card::Ferry Card::takeFerry() {
  if (const std::lock_guard lock(ferriesMutex_); !ferries_.empty()) {
    Ferry ferry = std::move(ferries_.back());
    ferries_.pop_back();
    return ferry;
  }
  return {createEvent(kEventUntimed), allocate(Ferry::kBytes, Placement::HostVisible)};
}

void Card::giveBack(Ferry ferry) {
  const std::lock_guard lock(ferriesMutex_);
  ferries_.push_back(std::move(ferry));
}

}  // namespace moorea::device::cuda
