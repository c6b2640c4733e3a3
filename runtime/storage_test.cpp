// Storage and the scheduler on devices that behave as cards do: the host cannot see their memory, and their work ends
// later, on another thread.
#include <algorithm>
#include <cstring>
#include <numeric>
#include <thread>

#include <catch2/catch.hpp>

#include "device/host/host_memory.h"
#include "device/host/host_stream.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"
#include "runtime/transfers.h"

namespace moorea::runtime {
namespace {

using device::Strided;

// Device addresses differ from host pointers in this bit, so that using one as the other faults.
constexpr Address kDeviceBit = Address{1} << 62;

Strided<std::byte*> behind(Strided<Address> block) {
  return {reinterpret_cast<std::byte*>(block.start ^ kDeviceBit), block.rowPitch, block.slicePitch};
}

Strided<const std::byte*> constant(Strided<std::byte*> block) {
  return {block.start, block.rowPitch, block.slicePitch};
}

struct CardAllocation : device::Allocation {
  CardAllocation(size_t bytes, device::Placement placement) : memory(bytes) {
    address = reinterpret_cast<Address>(memory.data()) ^ kDeviceBit;
    if (placement != device::Placement::Device) host = memory.data();
  }
  device::HostMemory memory;
};

class CardStream : public device::Stream {
 public:
  explicit CardStream(std::atomic<size_t>& busBytes) : busBytes_(busBytes) {}

  void launch(const device::Entry&, const device::Grid&, ByteView) override { fail(CL_OUT_OF_RESOURCES, "no kernels"); }
  void copy(Strided<Address> to, Strided<Address> from, Extent extent) override {
    later(behind(to), constant(behind(from)), extent);
  }
  void write(Strided<Address> to, Strided<const std::byte*> from, Extent extent) override {
    busBytes_ += extent[0] * extent[1] * extent[2];
    later(behind(to), from, extent);
  }
  void read(Strided<std::byte*> to, Strided<Address> from, Extent extent) override {
    busBytes_ += extent[0] * extent[1] * extent[2];
    later(to, constant(behind(from)), extent);
  }
  void fill(Strided<Address>, ByteView, Extent) override { outcome_ = {CL_OUT_OF_RESOURCES, "the card has faulted"}; }
  void startTiming() override {}
  void notify(std::function<void(const device::Outcome&)> done) override {
    std::thread([work = std::exchange(work_, {}), outcome = std::exchange(outcome_, {}), done = std::move(done)] {
      for (const auto& step : work) step();
      done(outcome);
    }).detach();
  }

 private:
  void later(Strided<std::byte*> to, Strided<const std::byte*> from, Extent extent) {
    work_.emplace_back([=] { device::copyBlock(to, from, extent); });
  }

  std::atomic<size_t>& busBytes_;
  std::vector<std::function<void()>> work_;
  device::Outcome outcome_;
};

struct Card : device::Device {
  const device::Capabilities& capabilities() const override { return figures; }
  std::unique_ptr<device::Allocation> allocate(size_t bytes, device::Placement placement) override {
    return std::make_unique<CardAllocation>(bytes, placement);
  }
  std::unique_ptr<device::Allocation> import(std::byte*, size_t) override { return nullptr; }
  bool runs(const Target&) const override { return false; }
  std::unique_ptr<device::Module> load(const Binary&) override { fail(CL_INVALID_BINARY, "no kernels"); }
  std::unique_ptr<device::Stream> openStream() override { return std::make_unique<CardStream>(busBytes); }

  device::Capabilities figures{.type = CL_DEVICE_TYPE_GPU, .memoryBytes = 1 << 30};
  static inline std::atomic<size_t> busBytes{0};
};

constexpr size_t kSize = 1024;
using Contents = std::array<uint8_t, kSize>;

Contents counting(uint8_t first) {
  Contents contents{};
  std::iota(contents.begin(), contents.end(), first);
  return contents;
}

struct TwoCards {
  TwoCards() { Card::busBytes = 0; }

  static const std::vector<Device*>& devices() {
    static const auto* const cards =
        new std::vector{new Device(std::make_unique<Card>()), new Device(std::make_unique<Card>())};
    return *cards;
  }
  Ref<Memory> buffer(void* applicationMemory = nullptr) const {
    return make<Memory>(*context, CL_MEM_OBJECT_BUFFER, CL_MEM_READ_WRITE, kSize, applicationMemory);
  }
  static cl_int run(Ref<Command> command) {
    return Scheduler::instance().enqueue(std::move(command), {.blocking = true})->status();
  }
  static Ref<Command> writing(Queue& queue, Memory& memory, const Contents& contents, ByteRange range = {0, kSize}) {
    return makeWrite(queue, CL_COMMAND_WRITE_BUFFER, {memory, {range.offset}},
                     {reinterpret_cast<const std::byte*>(contents.data()) + range.offset}, {range.size, 1, 1});
  }
  static Contents read(Queue& queue, Memory& memory) {
    Contents contents{};
    run(makeRead(queue, CL_COMMAND_READ_BUFFER, {reinterpret_cast<std::byte*>(contents.data())}, {memory, {}},
                 {kSize, 1, 1}));
    return contents;
  }

  Ref<Context> context = make<Context>(devices(), std::vector<cl_context_properties>(), Context::Listener());
  Ref<Queue> first = make<Queue>(*context, *devices()[0], 0, std::vector<cl_queue_properties>());
  Ref<Queue> second = make<Queue>(*context, *devices()[1], 0, std::vector<cl_queue_properties>());
};

TEST_CASE_METHOD(TwoCards, "Bytes move between cards once, when they are needed") {
  const Ref<Memory> memory = buffer();
  run(writing(*first, *memory, counting(1)));
  CHECK(Card::busBytes == kSize);
  CHECK(read(*second, *memory) == counting(1));
  CHECK(Card::busBytes == 4 * kSize);
  CHECK(read(*second, *memory) == counting(1));
  CHECK(read(*first, *memory) == counting(1));
  CHECK(Card::busBytes == 6 * kSize);

  run(writing(*second, *memory, counting(2)));
  CHECK(Card::busBytes == 7 * kSize);
  CHECK(read(*first, *memory) == counting(2));
}

TEST_CASE_METHOD(TwoCards, "Cards write different parts of a buffer at once") {
  Contents expected = counting(1);
  Contents application = expected;
  const Ref<Memory> memory = buffer(application.data());
  const Contents low = counting(50);
  const Contents high = counting(90);
  Scheduler::instance().enqueue(writing(*first, *memory, low, {0, 100}), {});
  Scheduler::instance().enqueue(writing(*second, *memory, high, {500, 100}), {});
  Scheduler::instance().finish(*first);
  Scheduler::instance().finish(*second);
  std::copy_n(low.begin(), 100, expected.begin());
  std::copy_n(high.begin() + 500, 100, expected.begin() + 500);

  const Mapping whole{{}, {kSize, 1, 1}, CL_MAP_READ | CL_MAP_WRITE};
  run(makeMap(*first, CL_COMMAND_MAP_BUFFER, *memory, whole));
  CHECK(application == expected);
  application[3] = expected[3] = 0;
  run(makeUnmap(*first, *memory, whole));
  CHECK(read(*first, *memory) == expected);
}

TEST_CASE_METHOD(TwoCards, "Commands that end on a card's thread keep their order") {
  std::vector<Ref<Memory>> chain{buffer()};
  const Contents contents = counting(7);
  Scheduler::instance().enqueue(writing(*first, *chain.back(), contents), {});
  for (int link = 0; link < 200; ++link) {
    Memory& from = *chain.back();
    chain.push_back(buffer());
    Scheduler::instance().enqueue(
        makeCopy(*first, CL_COMMAND_COPY_BUFFER, {*chain.back(), {}}, {from, {}}, {kSize, 1, 1}), {});
  }
  CHECK(read(*first, *chain.back()) == contents);
}

TEST_CASE_METHOD(TwoCards, "A card's fault fails the command, and the queue goes on") {
  const Ref<Memory> memory = buffer();
  const std::byte zero{};
  CHECK(run(makeFill(*first, CL_COMMAND_FILL_BUFFER, {*memory, {}}, {&zero, 1}, {kSize, 1, 1})) == CL_OUT_OF_RESOURCES);
  CHECK_THROWS_AS(first->raiseUnseenFault(), Error);
  CHECK_NOTHROW(first->raiseUnseenFault());
  CHECK(run(writing(*first, *memory, counting(1))) == CL_COMPLETE);
}

}  // namespace
}  // namespace moorea::runtime
