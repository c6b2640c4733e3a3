// What a card's firmware does with an AQL queue: a thread per queue takes its packets in order, checks them, asks ROCr
// for private memory, runs kernels on the engine and signals their end.
#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <thread>

#include "conformance/rocr/stand_in.h"
#include "device/abi/environment.h"
#include "device/engine/run/worker.h"
#include "device/host/threads.h"

namespace moorea::stand_in {
namespace {

/// What the firmware puts in a queue's inactive signal.
enum Stop : int64_t {
  kNeedsScratch = 1,
  kBadDimensions = 2,
  kBadLocalSize = 4,
  kBadCode = 8,
  kBadPacket = 32,
  kScratchIsFree = 512,
  kTrap = 0x80000000,
};

/// A memory fault stops all of a process's queues.
std::atomic<bool> evicted{false};

template <class Value>
Value load(const volatile Value& value) {
  return __atomic_load_n(&value, __ATOMIC_ACQUIRE);
}

amd_signal_t& signalOf(hsa_signal_t signal) { return *reinterpret_cast<amd_signal_t*>(signal.handle); }

unsigned fieldOf(uint16_t header, unsigned first, unsigned width) { return header >> first & ((1U << width) - 1); }

class PacketProcessor {
 public:
  explicit PacketProcessor(HsaQueueResource& resource)
      : queue_(*reinterpret_cast<amd_queue_t*>(resource.QueueRptrValue - offsetof(amd_queue_t, read_dispatch_id))) {
    resource.QueueId = reinterpret_cast<HSA_QUEUEID>(this);
    resource.Queue_DoorBell_aql = &doorbell_;
    device::startDriverThread("stand-in", [this] {
      while (takePacket()) continue;
      ended_ = true;
    });
  }

  void stop() {
    stopped_ = true;
    while (!ended_) std::this_thread::yield();
  }

 private:
  /// A doorbell is a plain store, so there is nothing to sleep on. Returns false if the queue has stopped.
  bool await(auto condition) const {
    for (int looks = 0; !stopped_ && !evicted; ++looks) {
      if (condition()) return true;
      std::this_thread::sleep_for(std::chrono::microseconds(looks < 100 ? 10 : 1000));
    }
    return false;
  }

  bool takePacket() {
    const uint64_t index = queue_.read_dispatch_id;
    if (!await([&] { return static_cast<int64_t>(load(doorbell_)) >= static_cast<int64_t>(index); })) return false;
    auto& slot =
        static_cast<hsa_kernel_dispatch_packet_t*>(queue_.hsa_queue.base_address)[index % queue_.hsa_queue.size];
    const auto type = [&] { return fieldOf(load(slot.header), HSA_PACKET_HEADER_TYPE, HSA_PACKET_HEADER_WIDTH_TYPE); };
    if (!await([&] { return type() != HSA_PACKET_TYPE_INVALID; })) return false;

    const hsa_kernel_dispatch_packet_t packet = slot;
    const uint64_t start = cardTicks();
    if (!perform(type(), packet)) return false;
    __atomic_store_n(&slot.header, HSA_PACKET_TYPE_INVALID, __ATOMIC_RELEASE);
    __atomic_store_n(&queue_.read_dispatch_id, index + 1, __ATOMIC_RELEASE);
    if (packet.completion_signal.handle != 0) complete(signalOf(packet.completion_signal), start);
    return true;
  }

  bool perform(unsigned type, const hsa_kernel_dispatch_packet_t& packet) {
    switch (type) {
      case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
        return true;  // ROCr flushes the instruction cache with these.
                      // A broken card passes over kernels with local memory, which ROCr's own do not have.
      case HSA_PACKET_TYPE_KERNEL_DISPATCH:
        return (packet.group_segment_size != 0 && setting("STAND_IN") == "broken") || dispatch(packet);
      case HSA_PACKET_TYPE_BARRIER_AND: {
        const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(packet);
        return await([&] {
          return std::ranges::all_of(barrier.dep_signal, [](hsa_signal_t signal) {
            return signal.handle == 0 || load(signalOf(signal).value) == 0;
          });
        });
      }
      default: return halt(kBadPacket);
    }
  }

  void complete(amd_signal_t& signal, uint64_t start) const {
    if (queue_.queue_properties & AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
      signal.start_ts = start;
      signal.end_ts = cardTicks();
    }
    const uint32_t event = signal.event_id;
    __atomic_fetch_sub(&signal.value, 1, __ATOMIC_RELEASE);
    raiseEvent(event);
  }

  bool halt(Stop reason) const {
    amd_signal_t& signal = signalOf(queue_.queue_inactive_signal);
    __atomic_store_n(&signal.value, reason, __ATOMIC_RELEASE);
    raiseEvent(signal.event_id);
    return false;
  }

  bool askRocr(Stop request) const {
    halt(request);
    return await([&] { return load(signalOf(queue_.queue_inactive_signal).value) == 0; });
  }

  static std::optional<Stop> findFault(const hsa_kernel_dispatch_packet_t& packet, const engine::Kernel* kernel) {
    const auto isSystemWide = [&](unsigned fence) {
      return fieldOf(packet.header, fence, 2) == HSA_FENCE_SCOPE_SYSTEM;
    };
    if (!kernel) return kBadCode;
    if (packet.setup < 1 || packet.setup > 3) return kBadDimensions;
    if (packet.group_segment_size < kernel->descriptor.localBytes || packet.group_segment_size > 65536)
      return kBadLocalSize;
    // A card would run these and give wrong results now and then.
    if (packet.private_segment_size < kernel->descriptor.privateBytes ||
        reinterpret_cast<Address>(packet.kernarg_address) % 16 != 0 ||
        !isSystemWide(HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE) ||
        !isSystemWide(HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE))
      return kBadPacket;
    return std::nullopt;
  }

  bool dispatch(const hsa_kernel_dispatch_packet_t& packet) try {
    const std::shared_ptr<const engine::Kernel> kernel = kernelAt(packet.kernel_object);
    if (const std::optional<Stop> fault = findFault(packet, kernel.get())) return halt(*fault);
    if (packet.private_segment_size > queue_.scratch_wave64_lane_byte_size && !askRocr(kNeedsScratch)) return false;

    // ROCr's own kernels do not say how many bytes of arguments they read.
    const auto address = reinterpret_cast<Address>(packet.kernarg_address);
    const ByteView kernarg = mappedFrom(address);
    if (kernarg.empty() || kernarg.size() < kernel->descriptor.kernargBytes) return fault(address + kernarg.size());
    const size_t bytes = std::min<size_t>(kernarg.size(), std::max(kernel->descriptor.kernargBytes, 128U));

    const device::Grid grid{packet.setup,
                            {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                            {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z},
                            packet.group_segment_size};
    engine::Launch launch(*kernel, grid, kernarg.first(bytes), cardAddresses(), arguments_);
    worker_.run(launch);

    const auto scratchIsLent = [&] { return load(queue_.queue_properties) & AMD_QUEUE_PROPERTIES_USE_SCRATCH_ONCE; };
    return !scratchIsLent() || (askRocr(kScratchIsFree) && await([&] { return !scratchIsLent(); }));
  } catch (const Error& error) {
    if (!setting("MOOREA_LOG").empty()) std::fprintf(stderr, "stand-in: %s\n", error.what());
    constexpr std::string_view kBeforeAddress = ": address ";
    const char* address = std::strstr(error.what(), ": address ");
    return address ? fault(std::strtoull(address + kBeforeAddress.size(), nullptr, 0)) : halt(kTrap);
  }

  static bool fault(Address address) {
    evicted = true;
    raiseMemoryFault(address);
    return false;
  }

  amd_queue_t& queue_;
  HSAuint64 doorbell_ = UINT64_MAX;  ///< The index of the last packet that is announced.
  std::atomic<bool> stopped_{false};
  std::atomic<bool> ended_{false};
  engine::Worker worker_;
  device::HostMemory arguments_;
};

}  // namespace

extern "C" {

// Without copy engines, ROCr copies with kernels of its own, as it does on gfx8.
HSAKMT_STATUS hsaKmtCreateQueue(HSAuint32, HSA_QUEUE_TYPE type, HSAuint32, HSA_QUEUE_PRIORITY, void*, HSAuint64,
                                HsaEvent*, HsaQueueResource* resource) {
  if (type != HSA_QUEUE_COMPUTE_AQL) return HSAKMT_STATUS_NOT_SUPPORTED;
  static auto& processors = *new std::deque<PacketProcessor>;
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  processors.emplace_back(*resource);
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtDestroyQueue(HSA_QUEUEID queue) {
  reinterpret_cast<PacketProcessor*>(queue)->stop();
  return HSAKMT_STATUS_SUCCESS;
}

HSAKMT_STATUS hsaKmtUpdateQueue(HSA_QUEUEID queue, HSAuint32 share, HSA_QUEUE_PRIORITY, void*, HSAuint64, HsaEvent*) {
  return share == 0 ? stand_in::hsaKmtDestroyQueue(queue) : HSAKMT_STATUS_SUCCESS;
}

}  // extern "C"
}  // namespace moorea::stand_in
