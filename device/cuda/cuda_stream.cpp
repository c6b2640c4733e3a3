#include "device/cuda/cuda_stream.h"

#include <utility>

#include "device/cuda/launches.h"
#include "device/cuda/transfers.h"
#include "device/host/machine.h"
#include "device/host/threads.h"

namespace moorea::device::cuda {
namespace {

// Being woken by the card takes many times as long as a small kernel runs, so the end is first polled for this long.
constexpr uint64_t kPollNanoseconds = 10'000'000;

// A stream that has faulted sets no word, so that is watched for only this long.
constexpr uint64_t kSignalNanoseconds = 50'000;

using Listener = std::function<void(const Outcome&)>;

/// The work between two calls of notify().
struct Batch {
  uint64_t submitted = 0;  ///< When the first of it was, or 0 if there is none.
  bool timed = false;
  Card::Owned<EventHandle> start;
  Card::Owned<EventHandle> end;
  std::vector<const CudaEntry*> entries;
  /// Of the last launch, if that was a turn in its entry's race: the variant that ran, and on how many work-items.
  std::optional<std::pair<size_t, uint64_t>> turn;

  /// Expects the card's context to be current.
  Outcome conclude(Result result) const {
    const uint64_t now = steadyNanoseconds();
    for (const CudaEntry* entry : entries)
      entry->runTime.fetch_add((now - submitted) / entries.size(), std::memory_order_relaxed);
    if (result != Result::Success)
      return {CL_OUT_OF_RESOURCES, concat("the card has stopped: ", describe(result)), submitted, now};
    if (turn && entries.size() == 1) {
      entries[0]->race.record(turn->first, turn->second, now - submitted);
      entries[0]->race.endLaunch();
    }
    float milliseconds = 0;
    if (timed) driver().cuEventElapsedTime(&milliseconds, start.get(), end.get());
    return {.start = submitted, .end = std::min(now, submitted + static_cast<uint64_t>(milliseconds * 1e6))};
  }
};

template <class Byte>
Strided<Address> unified(Strided<Byte*> block) {
  return {reinterpret_cast<Address>(block.start), block.rowPitch, block.slicePitch};
}

class CudaStream final : public Stream {
 public:
  explicit CudaStream(Card& card) : card_(card), stream_(card.createStream()), signal_(card.takeSignalWord()) {}

  void launch(const Entry& entry, const Grid& grid, ByteView kernarg) override {
    const auto& own = static_cast<const CudaEntry&>(entry);
    splitIntoGrids(*chooseCode(own, grid), grid, kernarg, held_);
    batch_.entries.push_back(&own);
    if (!graphs_) flush();
  }

  void copy(Strided<Address> to, Strided<Address> from, Extent extent) override {
    submit([&] { copyBlock(card_, stream_.get(), to, from, extent, HostSide::Neither); });
  }
  void write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) override {
    submit([&] { copyBlock(card_, stream_.get(), to, unified(from), extent, HostSide::Source); });
  }
  void read(Strided<std::byte*> to, Strided<Address> from, Extent extent) override {
    submit([&] { copyBlock(card_, stream_.get(), unified(to), from, extent, HostSide::Target); });
  }
  void fill(Strided<Address> to, ByteView pattern, Extent extent) override {
    submit([&] { fillBlock(stream_.get(), to, pattern, extent); });
  }

  void repeat(Recording* recording, const std::function<void()>& work) override {
    graphs_ = static_cast<Graphs*>(recording);
    run_ = 0;
    work();
    flush();
    graphs_ = nullptr;
  }

  void startTiming() override { batch_.timed = true; }

  void notify(Listener listener) override {
    // Both are set only if the work threw.
    graphs_ = nullptr;
    held_.clear();
    if (const std::optional<Outcome> outcome = batch_.submitted ? awaitBriefly(listener) : outcomeOfNothing()) {
      batch_.submitted = 0;
      batch_.timed = false;
      batch_.entries.clear();
      batch_.turn.reset();
      listener(*outcome);
    }
  }

 private:
  // Only a launch that has its batch to itself can be timed.
  const CudaEntry* chooseCode(const CudaEntry& entry, const Grid& grid) {
    if (!entry.general) return &entry;
    const bool isOver = entry.race.isOver();
    if (!isOver && (graphs_ || batch_.submitted)) return &entry;
    const size_t variant = entry.race.variantFor(0);
    if (!isOver) batch_.turn.emplace(variant, grid.items[0] * grid.items[1] * grid.items[2]);
    return variant == 0 ? &entry : entry.general;
  }

  void flush() {
    submit([] {});
  }

  void submit(const auto& work) {
    const Card::Scope scope(card_);
    if (!batch_.submitted) {
      if (batch_.timed) check(record(batch_.start), "time a command");
      batch_.submitted = steadyNanoseconds();
    }
    if (!held_.empty()) {
      if (graphs_)
        graphs_->launch(stream_.get(), run_++, held_);
      else
        launchOneByOne(stream_.get(), held_);
      held_.clear();
    }
    work();
  }

  Result record(Card::Owned<EventHandle>& event, unsigned flags = 0) {
    if (EventHandle made = nullptr; !event) {
      if (const Result result = driver().cuEventCreate(&made, flags); result != Result::Success) return result;
      event = card_.own(made, driver().cuEventDestroy);
    }
    return driver().cuEventRecord(event.get(), stream_.get());
  }

  Outcome outcomeOfNothing() const {
    const uint64_t now = batch_.timed ? steadyNanoseconds() : 0;
    return {.start = now, .end = now};
  }

  // After a kernel, the card sets a word in host memory a microsecond before the driver reports the stream idle.
  bool signalsSoon() {
    if (!signal_ || driver().cuStreamWriteValue32(stream_.get(), reinterpret_cast<Address>(signal_), ++signals_, 0) !=
                        Result::Success)
      return false;
    const uint64_t deadline = steadyNanoseconds() + kSignalNanoseconds;
    while (std::atomic_ref(*signal_).load(std::memory_order_acquire) != signals_)
      if (steadyNanoseconds() > deadline) return false;
    return true;
  }

  /// Returns nothing if a thread has taken over the wait, and with it the batch and the listener.
  std::optional<Outcome> awaitBriefly(const Listener& listener) {
    const Card::Scope scope(card_);
    Result result = batch_.timed ? record(batch_.end) : Result::Success;
    if (result != Result::Success) return batch_.conclude(result);
    if (!batch_.timed && !batch_.entries.empty() && signalsSoon()) return batch_.conclude(Result::Success);
    const uint64_t deadline = steadyNanoseconds() + kPollNanoseconds;
    while ((result = driver().cuStreamQuery(stream_.get())) == Result::NotReady) {
      if (steadyNanoseconds() < deadline) continue;
      if (awaitInBackground(listener)) return std::nullopt;
      return batch_.conclude(driver().cuStreamSynchronize(stream_.get()));
    }
    return batch_.conclude(result);
  }

  bool awaitInBackground(const Listener& listener) {
    struct Wait {
      Batch batch;
      Card::Owned<EventHandle> done;
    };
    const auto wait = std::make_shared<Wait>();
    if (record(wait->done, kEventBlockingSync) != Result::Success) return false;
    std::swap(wait->batch, batch_);
    try {
      startDriverThread("moorea-card", [wait, listener, &card = card_] {
        std::optional<Card::Scope> scope(card);
        const Outcome outcome = wait->batch.conclude(driver().cuEventSynchronize(wait->done.get()));
        *wait = {};
        scope.reset();
        listener(outcome);
      });
    } catch (const std::exception&) {
      std::swap(wait->batch, batch_);
      return false;
    }
    return true;
  }

  Card& card_;
  Card::Owned<StreamHandle> stream_;
  uint32_t* signal_;
  uint32_t signals_ = 0;
  Batch batch_;
  Graphs* graphs_ = nullptr;  ///< Of the command buffer that is being replayed.
  size_t run_ = 0;
  std::vector<GridLaunch> held_;  ///< Launches that wait for the end of their run.
};

}  // namespace

std::unique_ptr<Stream> openCudaStream(Card& card) { return std::make_unique<CudaStream>(card); }

}  // namespace moorea::device::cuda
