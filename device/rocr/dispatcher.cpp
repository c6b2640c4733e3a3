#include "device/rocr/dispatcher.h"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <thread>
#include <utility>

#include "device/host/threads.h"

namespace moorea::rocr {
namespace {

// A card has few hardware queues for all processes, so streams share these.
constexpr size_t kMostQueues = 4;
constexpr uint32_t kQueuePackets = 4096;

std::atomic<bool> inForkedChild{false};

// The barrier bit waits for the queue's earlier packets. System scope makes what the host, the copy engines and
// earlier kernels wrote visible to the kernel, and its own writes to them.
constexpr uint16_t headerOf(hsa_packet_type_t type) {
  return type << HSA_PACKET_HEADER_TYPE | 1 << HSA_PACKET_HEADER_BARRIER |
         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE |
         HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE;
}

uint64_t backlogOf(const hsa_queue_t* queue) {
  const uint64_t read = api().hsa_queue_load_read_index_scacquire(queue);
  return api().hsa_queue_load_write_index_relaxed(queue) - read;
}

// The card may read a packet as soon as its first word says that it is valid, so that word goes last.
template <class Packet>
void submit(hsa_queue_t& queue, const Packet& packet) {
  const uint64_t index = api().hsa_queue_add_write_index_scacq_screl(&queue, 1);
  auto* slot = reinterpret_cast<uint32_t*>(static_cast<Packet*>(queue.base_address) + index % queue.size);
  const auto words = std::bit_cast<std::array<uint32_t, 16>>(packet);
  std::copy(words.begin() + 1, words.end(), slot + 1);
  std::atomic_ref(*slot).store(words[0], std::memory_order_release);
  api().hsa_signal_store_screlease(queue.doorbell_signal, static_cast<hsa_signal_value_t>(index));
}

void* pointerTo(Address address) { return reinterpret_cast<void*>(address); }

void checkNotForked() { require(!inForkedChild, CL_OUT_OF_RESOURCES, "a forked child cannot use its parent's card"); }

}  // namespace

Dispatcher::Dispatcher(const Card& card) : card_(card) {
  pthread_atfork(nullptr, nullptr, [] { inForkedChild = true; });
  // Unless a handler takes a memory fault, ROCr aborts the process. The kernel has stopped all its queues by then.
  const auto onEvent = [](const hsa_amd_event_t* event, void* self) {
    if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT) return HSA_STATUS_ERROR;
    static_cast<Dispatcher*>(self)->stop(
        nullptr, concat("a kernel touched address ", Hex{event->memory_fault.virtual_address},
                        ", which is not its to use; the card does no more work for this process"));
    return HSA_STATUS_SUCCESS;
  };
  check(api().hsa_amd_register_system_event_handler(+onEvent, this), "report faults");
}

void Dispatcher::checkUsable() {
  checkNotForked();
  const std::lock_guard lock(mutex_);
  require(lost_.empty(), CL_OUT_OF_RESOURCES, lost_);
}

void Dispatcher::launch(Chain& chain, hsa_kernel_dispatch_packet_t packet,
                        const std::function<void(const hsa_queue_t&)>& finishArguments) {
  checkNotForked();
  std::unique_lock lock(mutex_);
  hsa_queue_t& queue = queueWithRoom(chain, lock);
  finishArguments(queue);
  packet.header = headerOf(HSA_PACKET_TYPE_KERNEL_DISPATCH);
  packet.completion_signal = nextSignal(chain);
  if (chain.length != 0 && chain.steps[chain.length - 1].queue != &queue) {
    submit(queue, hsa_barrier_and_packet_t{.header = headerOf(HSA_PACKET_TYPE_BARRIER_AND),
                                           .dep_signal = {chain.steps[chain.length - 1].signal}});
  }
  submit(queue, packet);
  chain.steps[chain.length++].queue = &queue;
}

void Dispatcher::copy(Chain& chain, const Copy& copy) {
  checkNotForked();
  std::unique_lock lock(mutex_);
  const hsa_signal_t signal = nextSignal(chain);
  const hsa_signal_t earlier = chain.length != 0 ? chain.steps[chain.length - 1].signal : hsa_signal_t{};
  chain.steps[chain.length++].queue = nullptr;
  // ROCr may wait here for room in a queue of its own, and stop() must not wait for that.
  lock.unlock();
  const hsa_status_t status = api().hsa_amd_memory_async_copy(
      pointerTo(copy.to), copy.toHost ? card_.hostAgent() : card_.agent(), pointerTo(copy.from),
      copy.fromHost ? card_.hostAgent() : card_.agent(), copy.bytes, earlier.handle != 0,
      earlier.handle != 0 ? &earlier : nullptr, signal);
  if (status == HSA_STATUS_SUCCESS) return;
  lock.lock();
  --chain.length;
  check(status, "copy memory");
}

void Dispatcher::deliver(std::function<void()> report) {
  const std::lock_guard lock(mutex_);
  reports_.push_back(std::move(report));
  reportArrived_.notify_one();
}

void Dispatcher::deliverReports() {
  for (;;) {
    std::unique_lock lock(mutex_);
    reportArrived_.wait(lock, [&] { return !reports_.empty(); });
    const std::function<void()> report = std::move(reports_.front());
    reports_.pop_front();
    lock.unlock();
    report();
  }
}

std::string Dispatcher::close(Chain& chain) {
  const std::lock_guard lock(mutex_);
  open_.erase(&chain);
  chain.length = 0;
  return std::exchange(chain.failure, {});
}

hsa_signal_t Dispatcher::nextSignal(Chain& chain) {
  require(lost_.empty(), CL_OUT_OF_RESOURCES, lost_);
  require(chain.failure.empty(), CL_OUT_OF_RESOURCES, chain.failure);
  if (chain.length == chain.steps.size()) {
    std::call_once(deliveryStarted_, device::startDriverThread, "moorea-card", [this] { deliverReports(); });
    hsa_signal_t signal{};
    check(api().hsa_signal_create(1, 0, nullptr, &signal), "make a signal");
    chain.steps.push_back({signal});
  }
  open_.insert(&chain);
  api().hsa_signal_store_screlease(chain.steps[chain.length].signal, 1);
  return chain.steps[chain.length].signal;
}

hsa_queue_t& Dispatcher::queueWithRoom(const Chain& chain, std::unique_lock<std::mutex>& lock) {
  constexpr uint64_t kPacketsPerLaunch = 2;
  for (;;) {
    require(lost_.empty(), CL_OUT_OF_RESOURCES, lost_);
    const auto same = std::ranges::find(queues_, chain.length != 0 ? chain.steps[chain.length - 1].queue : nullptr);
    hsa_queue_t& queue = same != queues_.end() ? **same : leastBusyQueue();
    if (backlogOf(&queue) + kPacketsPerLaunch <= queue.size) return queue;
    lock.unlock();
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    lock.lock();
  }
}

// The card takes a packet from its queue before the kernel ends, so the open chains tell what is still running.
hsa_queue_t& Dispatcher::leastBusyQueue() {
  std::array<size_t, kMostQueues> chains{};
  for (const Chain* chain : open_) {
    if (chain->length == 0) continue;
    const auto queue = std::ranges::find(queues_, chain->steps[chain->length - 1].queue);
    if (queue != queues_.end()) ++chains[queue - queues_.begin()];
  }
  const size_t best = std::ranges::min_element(chains) - chains.begin();
  if (best < queues_.size()) return *queues_[best];

  const auto onError = [](hsa_status_t status, hsa_queue_t* queue, void* self) {
    static_cast<Dispatcher*>(self)->stop(queue, concat("the card stopped a kernel: ", describe(status)));
  };
  const auto most = infoOf<uint32_t>(api().hsa_agent_get_info, card_.agent(), HSA_AGENT_INFO_QUEUE_MAX_SIZE);
  hsa_queue_t* queue = nullptr;
  // With no size given for private memory, ROCr allocates it when a packet first asks for more.
  check(api().hsa_queue_create(card_.agent(), std::min(kQueuePackets, most), HSA_QUEUE_TYPE_MULTI, +onError, this,
                               UINT32_MAX, UINT32_MAX, &queue),
        "make a queue");
  check(api().hsa_amd_profiling_set_profiler_enabled(queue, 1), "time a queue");
  return *queues_.emplace_back(queue);
}

// A null queue stands for the whole card. A stopped queue is left as it is: ROCr's thread cannot destroy it.
void Dispatcher::stop(const hsa_queue_t* queue, const std::string& reason) {
  const std::lock_guard lock(mutex_);
  if (queue)
    std::erase(queues_, queue);
  else
    lost_ = reason;
  for (Chain* chain : open_) {
    for (const Chain::Step& step : std::span(chain->steps).first(chain->length)) {
      if ((queue && step.queue != queue) || api().hsa_signal_load_scacquire(step.signal) <= 0) continue;
      chain->failure = reason;
      api().hsa_signal_store_screlease(step.signal, 0);
    }
  }
}

}  // namespace moorea::rocr
