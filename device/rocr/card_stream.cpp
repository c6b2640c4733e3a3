// Launches and copies within the card return at once. Transfers to and from the host go through pinned memory in two
// halves, so that the calling thread fills or empties one while the card works on the other.
#include "device/rocr/card_stream.h"

#include <hsa/amd_hsa_queue.h>

#include <algorithm>
#include <cstring>
#include <future>
#include <utility>

#include "device/abi/kernel_abi.h"
#include "device/host/host_stream.h"
#include "device/host/machine.h"

namespace moorea::rocr {
namespace {

using device::Extent;
using device::Strided;

constexpr size_t kMostSteps = 64;
constexpr size_t kLeastKernargBytes = size_t{16} << 10;
// The compiler widens loads of arguments, so some bytes after them must be readable too.
constexpr size_t kKernargOverread = 256;
constexpr size_t kHalfBytes = StagingPool::kBytes / 2;

size_t volume(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

template <class Pointer>
bool isDense(const Strided<Pointer>& block, const Extent& extent) {
  return (extent[1] == 1 || block.rowPitch == extent[0]) &&
         (extent[2] == 1 || block.slicePitch == extent[0] * extent[1]);
}

/// Calls `visit(start, position, bytes)` for each unbroken run among the block's bytes [begin, end).
template <class Pointer>
void forEachRun(const Strided<Pointer>& block, const Extent& extent, size_t begin, size_t end, auto visit) {
  const size_t runBytes = isDense(block, extent) ? volume(extent) : extent[0];
  while (begin < end) {
    const size_t row = begin / runBytes;
    const size_t bytes = std::min(runBytes - begin % runBytes, end - begin);
    visit(block.start + row / extent[1] * block.slicePitch + row % extent[1] * block.rowPitch + begin % runBytes, begin,
          bytes);
    begin += bytes;
  }
}

/// Calls `done` on ROCr's thread, or at once, when the signal has fallen.
void whenFallen(hsa_signal_t signal, std::function<void()> done) {
  if (api().hsa_signal_load_scacquire(signal) <= 0) return done();
  const auto call = [](hsa_signal_value_t, void* kept) {
    (*std::unique_ptr<std::function<void()>>(static_cast<std::function<void()>*>(kept)))();
    return false;
  };
  auto* kept = new std::function(std::move(done));
  const hsa_status_t status = api().hsa_amd_signal_async_handler(signal, HSA_SIGNAL_CONDITION_LT, 1, +call, kept);
  if (status != HSA_STATUS_SUCCESS) delete kept;
  check(status, "wait for the card");
}

uint64_t steadyTimeOf(uint64_t ticks) {
  uint64_t frequency = 0;
  uint64_t now = 0;
  api().hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY, &frequency);
  api().hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now);
  const __uint128_t ago = now > ticks ? now - ticks : 0;
  return device::steadyNanoseconds() - static_cast<uint64_t>(ago * 1'000'000'000 / frequency);
}

class CardStream final : public device::Stream {
 public:
  CardStream(const Card& card, Dispatcher& dispatcher, StagingPool& staging)
      : card_(card), dispatcher_(dispatcher), staging_(staging) {}
  ~CardStream() override {
    for (const Chain::Step& step : chain_.steps) api().hsa_signal_destroy(step.signal);
  }

  void launch(const device::Entry& entry, const device::Grid& grid, ByteView kernarg) override {
    const auto& kernel = static_cast<const CardEntry&>(entry);
    require(std::ranges::max(grid.items) <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "kernel ", kernel.name,
            " has more work-items in a dimension than a card can number");
    if (chain_.length == kMostSteps) drain();
    std::byte* arguments = placeKernarg(kernarg, kernel.kernargAlignment);
    const hsa_kernel_dispatch_packet_t packet{
        .setup = static_cast<uint16_t>(grid.dimensions << HSA_KERNEL_DISPATCH_PACKET_SETUP_DIMENSIONS),
        .workgroup_size_x = static_cast<uint16_t>(grid.groupSize[0]),
        .workgroup_size_y = static_cast<uint16_t>(grid.groupSize[1]),
        .workgroup_size_z = static_cast<uint16_t>(grid.groupSize[2]),
        .grid_size_x = static_cast<uint32_t>(grid.items[0]),
        .grid_size_y = static_cast<uint32_t>(grid.items[1]),
        .grid_size_z = static_cast<uint32_t>(grid.items[2]),
        .private_segment_size = kernel.privateBytes,
        .group_segment_size = grid.localBytes,
        .kernel_object = kernel.descriptor,
        .kernarg_address = arguments,
    };
    dispatcher_.launch(chain_, packet, [&](const hsa_queue_t& queue) {
      if (!kernel.hiddenOffset) return;
      auto& hidden = *reinterpret_cast<HiddenArguments*>(arguments + *kernel.hiddenOffset);
      const auto& whole = reinterpret_cast<const amd_queue_t&>(queue);
      hidden.privateAperture = whole.private_segment_aperture_base_hi;
      hidden.localAperture = whole.group_segment_aperture_base_hi;
      hidden.queue = reinterpret_cast<Address>(&queue);
    });
  }

  void copy(Strided<Address> to, Strided<Address> from, Extent extent) override {
    forEachRun(to, extent, 0, volume(extent), [&](Address target, size_t position, size_t run) {
      forEachRun(from, extent, position, position + run,
                 [&](Address source, size_t at, size_t bytes) { addCopy({target + (at - position), source, bytes}); });
    });
  }

  void write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) override {
    staged_ = staging_.take();
    for (size_t begin = 0, total = volume(extent); begin < total; begin += kHalfBytes) {
      const size_t end = std::min(total, begin + kHalfBytes);
      forEachRun(from, extent, begin, end, [&](const std::byte* source, size_t position, size_t bytes) {
        device::copyBlock({staged_->host + position % StagingPool::kBytes}, {source}, {bytes, 1, 1});
      });
      if (begin != 0) drain();
      forEachRun(to, extent, begin, end, [&](Address target, size_t position, size_t bytes) {
        addCopy({.to = target, .from = stagedAt(position), .bytes = bytes, .fromHost = true});
      });
    }
    finishWithStaging();
  }

  void read(Strided<std::byte*> to, Strided<Address> from, Extent extent) override {
    staged_ = staging_.take();
    const size_t total = volume(extent);
    const auto fetch = [&](size_t begin) {
      forEachRun(from, extent, begin, std::min(total, begin + kHalfBytes),
                 [&](Address source, size_t at, size_t bytes) {
                   addCopy({.to = stagedAt(at), .from = source, .bytes = bytes, .toHost = true});
                 });
    };
    fetch(0);
    for (size_t begin = 0; begin < total; begin += kHalfBytes) {
      drain();
      fetch(begin + kHalfBytes);
      forEachRun(to, extent, begin, std::min(total, begin + kHalfBytes),
                 [&](std::byte* target, size_t at, size_t bytes) {
                   device::copyBlock({target}, {staged_->host + at % StagingPool::kBytes}, {bytes, 1, 1});
                 });
    }
    finishWithStaging();
  }

  // The host writes a few patterns, and the card doubles them along the first run and copies that to the others.
  void fill(Strided<Address> to, ByteView pattern, Extent extent) override {
    constexpr size_t kSeedBytes = size_t{256} << 10;
    if (volume(extent) == 0) return;
    const size_t runBytes = isDense(to, extent) ? volume(extent) : extent[0];
    Bytes seed(std::min(runBytes, kSeedBytes));
    for (size_t at = 0; at < seed.size(); at += pattern.size()) std::ranges::copy(pattern, &seed[at]);
    write({to.start}, {seed.data()}, {seed.size(), 1, 1});
    for (size_t done = seed.size(); done < runBytes; done *= 2)
      addCopy({to.start + done, to.start, std::min(done, runBytes - done)});
    forEachRun(to, extent, runBytes, volume(extent),
               [&](Address target, size_t, size_t bytes) { addCopy({target, to.start, bytes}); });
  }

  void startTiming() override { outcome_.start = device::steadyNanoseconds(); }

  void notify(std::function<void(const device::Outcome&)> onEarlierWorkDone) override {
    const auto report = [this, done = std::move(onEarlierWorkDone)] {
      closeChain();
      staged_.reset();
      startIsMeasured_ = false;
      done(std::exchange(outcome_, {}));
    };
    if (chain_.length == 0) return report();
    whenFallen(chain_.steps[chain_.length - 1].signal, [this, report] { dispatcher_.deliver(report); });
  }

 private:
  Address stagedAt(size_t position) const { return staged_->address + position % StagingPool::kBytes; }

  // If this throws, copies may be under way, and the memory is kept until notify().
  void finishWithStaging() {
    drain();
    staged_.reset();
  }

  void addCopy(const Copy& copy) {
    if (chain_.length == kMostSteps) drain();
    dispatcher_.copy(chain_, copy);
  }

  std::byte* placeKernarg(ByteView kernarg, size_t alignment) {
    const size_t needed = kernarg.size() + alignment + kKernargOverread;
    if (kernargUsed_ + needed > kernargBytes_) drain();
    if (needed > kernargBytes_) {
      kernarg_ = card_.allocate(std::max(needed, kLeastKernargBytes), Pool::Arguments);
      kernargBytes_ = std::max(needed, kLeastKernargBytes);
    }
    const size_t offset = alignUp(kernarg_->address + kernargUsed_, alignment) - kernarg_->address;
    std::ranges::copy(kernarg, kernarg_->host + offset);
    kernargUsed_ = offset + kernarg.size();
    return kernarg_->host + offset;
  }

  /// Sleeps until all steps have ended, and throws if one has failed.
  void drain() {
    if (chain_.length != 0) {
      const auto fallen = std::make_shared<std::promise<void>>();
      const std::future<void> wait = fallen->get_future();
      whenFallen(chain_.steps[chain_.length - 1].signal, [fallen] { fallen->set_value(); });
      wait.wait();
    }
    closeChain();
    require(outcome_.status == CL_SUCCESS, outcome_.status, outcome_.reason);
  }

  void closeChain() {
    if (outcome_.start != 0) measure();
    kernargUsed_ = 0;
    if (chain_.steps.empty()) return;
    if (std::string failure = dispatcher_.close(chain_); !failure.empty())
      outcome_ = {CL_OUT_OF_RESOURCES, std::move(failure)};
  }

  // The card stamps kernels. Copies are timed from the host.
  void measure() {
    const auto timeOf = [&](size_t step) -> std::optional<hsa_amd_profiling_dispatch_time_t> {
      hsa_amd_profiling_dispatch_time_t time{};
      if (chain_.length == 0 || !chain_.steps[step].queue ||
          api().hsa_amd_profiling_get_dispatch_time(card_.agent(), chain_.steps[step].signal, &time) !=
              HSA_STATUS_SUCCESS)
        return std::nullopt;
      return time;
    };
    const auto first = timeOf(0);
    const auto last = timeOf(chain_.length - 1);
    if (first && !startIsMeasured_) outcome_.start = steadyTimeOf(first->start);
    startIsMeasured_ |= chain_.length != 0;
    outcome_.end = last ? steadyTimeOf(last->end) : device::steadyNanoseconds();
  }

  const Card& card_;
  Dispatcher& dispatcher_;
  StagingPool& staging_;
  Chain chain_;
  std::shared_ptr<const device::Allocation> staged_;
  std::unique_ptr<device::Allocation> kernarg_;
  size_t kernargBytes_ = 0;
  size_t kernargUsed_ = 0;
  device::Outcome outcome_;
  bool startIsMeasured_ = false;
};

}  // namespace

std::shared_ptr<const device::Allocation> StagingPool::take() {
  std::unique_ptr<device::Allocation> memory;
  if (const std::lock_guard lock(mutex_); !idle_.empty()) {
    memory = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!memory) memory = card_.allocate(kBytes, Pool::Coherent);
  return {memory.release(), [this](device::Allocation* returned) {
            const std::lock_guard lock(mutex_);
            idle_.emplace_back(returned);
          }};
}

std::unique_ptr<device::Stream> openCardStream(const Card& card, Dispatcher& dispatcher, StagingPool& staging) {
  return std::make_unique<CardStream>(card, dispatcher, staging);
}

}  // namespace moorea::rocr
