#include "device/engine/run/launch.h"

#include <algorithm>
#include <cstring>

#include "device/abi/kernel_abi.h"

namespace moorea::engine {
namespace {

/// Fewer operations than this are done before another thread could wake up.
constexpr u64 kOperationsWorthSharing = 4096;

/// An HSA kernel dispatch packet.
struct DispatchPacket {
  u16 header;
  u16 dimensions;
  u16 groupSize[3];
  u16 reserved0;
  u32 gridSize[3];
  u32 privateBytes;
  u32 localBytes;
  Address kernel;
  Address kernarg;
  u64 reserved1[2];
};

/// The part of an AMD queue that kernels read.
struct Queue {
  u64 unread[8];
  u32 localAperture;
  u32 privateAperture;
};

struct Segment {
  DispatchPacket packet;
  Queue queue;
  alignas(device::kAllocationAlignment) std::byte kernarg[1];
};

}  // namespace

Launch::Launch(const Kernel& kernel, const device::Grid& grid, ByteView kernarg, const AddressSpace& memory,
               device::HostMemory& storage)
    : kernel(kernel), grid(grid), memory(memory) {
  u64 groupItems = 1;
  for (size_t d = 0; d < groups.size(); ++d) {
    groups[d] = grid.groups(d);
    groupItems *= grid.groupSize[d];
    const bool overflows = __builtin_mul_overflow(groupCount_, groups[d], &groupCount_);
    require(!overflows && groups[d] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE, "kernel ", kernel.info.name,
            " has more work-groups than hardware can number");
  }
  require(groupItems <= kMostGroupItems, CL_INVALID_WORK_GROUP_SIZE, "a work-group of kernel ", kernel.info.name,
          " has ", groupItems, " work-items, and hardware allows ", kMostGroupItems);
  const u64 operationsPerGroup = divideUp(groupItems, kernel.waveWidth) * kernel.program.ops.size();
  if (kernel.observer != Observer::None) {
    observer = kernel.observer == Observer::Check ? makeChecker(*this) : makeProfiler(*this);
  } else if (kernel.program.mayLoop || groupCount_ > kOperationsWorthSharing / operationsPerGroup) {
    threads_ = std::clamp<u64>(groupCount_, 1, device::usableCores());
  }
  writeArguments(kernarg, storage);
  setUserRegisters();
}

void Launch::writeArguments(ByteView kernarg, device::HostMemory& storage) {
  // The compiler widens loads of arguments, so some bytes after them must be readable too.
  constexpr size_t kOverread = sizeof(HiddenArguments);
  const size_t bytes = sizeof(Segment) + kernarg.size() + kOverread;
  if (storage.size() < bytes) storage = device::HostMemory(bytes);
  const auto begin = reinterpret_cast<Address>(storage.data());
  arguments = {begin, begin + bytes};

  constexpr u16 kKernelDispatch = 2;
  DispatchPacket packet{.header = kKernelDispatch,
                        .dimensions = static_cast<u16>(grid.dimensions),
                        .privateBytes = kernel.privateBytes,
                        .localBytes = grid.localBytes,
                        .kernel = kernel.descriptorAddress,
                        .kernarg = begin + offsetof(Segment, kernarg)};
  std::ranges::copy(grid.groupSize, packet.groupSize);
  std::ranges::copy(grid.items, packet.gridSize);
  storeAs(storage.data() + offsetof(Segment, packet), packet);
  storeAs(storage.data() + offsetof(Segment, queue),
          Queue{.localAperture = kLocalAperture, .privateAperture = kPrivateAperture});
  std::ranges::copy(kernarg, storage.data() + offsetof(Segment, kernarg));

  // A stock code object's segment may end before the last of the hidden arguments.
  if (const std::optional<u32> offset = kernel.info.hiddenOffset; offset && *offset <= kernarg.size()) {
    std::byte* hidden = storage.data() + offsetof(Segment, kernarg) + *offset;
    storeAs(hidden + offsetof(HiddenArguments, privateAperture), kPrivateAperture);
    storeAs(hidden + offsetof(HiddenArguments, localAperture), kLocalAperture);
    storeAs(hidden + offsetof(HiddenArguments, queue), begin + offsetof(Segment, queue));
    globalOffset_ = loadAs<std::array<u64, 3>>(hidden + offsetof(HiddenArguments, globalOffset));
  }
}

void Launch::setUserRegisters() {
  auto* next = reinterpret_cast<std::byte*>(userRegisters.data());
  const auto give = [&](KernelDescriptor::UserRegisters which, auto value) {
    if (!bit(kernel.descriptor.properties, which)) return;
    storeAs(next, value);
    next += sizeof value;
  };
  // Each wave has private memory of its own, so its offset into that is always zero.
  give(KernelDescriptor::kPrivateDescriptor, std::array<u32, 4>{0, kPrivateDescriptorTag, ~0U, 0});
  give(KernelDescriptor::kDispatchPacket, arguments.begin + offsetof(Segment, packet));
  give(KernelDescriptor::kQueue, arguments.begin + offsetof(Segment, queue));
  give(KernelDescriptor::kKernarg, arguments.begin + offsetof(Segment, kernarg));
  give(KernelDescriptor::kDispatchId, u64{0});
  give(KernelDescriptor::kFlatScratch, u64{0});
  give(KernelDescriptor::kPrivateSize, kernel.privateBytes);
}

GroupPlace Launch::placeOf(u64 number) const {
  GroupPlace place;
  for (size_t d = 0; d < groups.size(); ++d) {
    const u64 outer = number < groups[d] ? 0 : number / groups[d];
    place.id[d] = number - outer * groups[d];
    place.size[d] = std::min<u64>(grid.groupSize[d], grid.items[d] - u64{place.id[d]} * grid.groupSize[d]);
    number = outer;
  }
  return place;
}

std::array<u64, 3> Launch::globalId(const GroupPlace& group, u32 item) const {
  std::array<u64, 3> id = globalOffset_;
  for (size_t d = 0; d < id.size(); ++d) {
    id[d] += u64{group.id[d]} * grid.groupSize[d] + item % group.size[d];
    item /= group.size[d];
  }
  return id;
}

// Long runs of groups keep memory access sequential, and shorter ones near the end keep the threads level.
Launch::GroupRange Launch::claim() {
  u64 begin = nextGroup_.load(std::memory_order_relaxed);
  u64 count = 0;
  do {
    const u64 left = groupCount_ - begin;
    count = threads_ == 1 ? left : divideUp(left, 8 * threads_);
  } while (!nextGroup_.compare_exchange_weak(begin, begin + count, std::memory_order_relaxed));
  return {begin, begin + count};
}

}  // namespace moorea::engine
