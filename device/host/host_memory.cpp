#include "device/host/host_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <utility>

#include "device/abi/cpu_abi.h"
#include "device/device.h"

namespace moorea::device {
namespace {

constexpr size_t kSlack = 256;
constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargest = size_t{1} << 46;
constexpr size_t kStaggers = 16;
constexpr size_t kStaggerStep = kPage + 2 * kAllocationAlignment;

// Buffers that all began on a huge page would compete for the same cache sets when indexed alike.
size_t nextStagger() {
  static std::atomic<size_t> count{0};
  return count.fetch_add(1, std::memory_order_relaxed) % kStaggers * kStaggerStep;
}

std::byte* firstHugePage(MappedRange mapping) {
  return mapping.data() + -reinterpret_cast<uintptr_t>(mapping.data()) % kHugePage;
}

}  // namespace

HostMemory::HostMemory(size_t bytes) {
  require(bytes <= kLargest, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
  size_ = alignUp(bytes + kSlack, kAllocationAlignment);
  if (size_ < kHugePage) {
    const size_t alignment = std::clamp<size_t>(std::bit_floor(bytes), kAllocationAlignment, kCpuLargestTable);
    size_ = alignUp(size_, alignment);
    data_ = static_cast<std::byte*>(std::aligned_alloc(alignment, size_));
    require(data_, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
    return;
  }
  const size_t used = alignUp(kStaggers * kStaggerStep + size_, kPage);
  mapping_ = takeSpareMapping(used + kHugePage);
  if (mapping_.empty()) {
    void* mapping = mmap(nullptr, used + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(mapping != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
    mapping_ = {static_cast<std::byte*>(mapping), used + kHugePage};
    madvise(firstHugePage(mapping_), used, MADV_HUGEPAGE);
  }
  data_ = firstHugePage(mapping_) + nextStagger();
}

HostMemory::HostMemory(HostMemory&& other) noexcept { *this = std::move(other); }

HostMemory& HostMemory::operator=(HostMemory&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(mapping_, other.mapping_);
  return *this;
}

HostMemory::~HostMemory() {
  if (mapping_.empty())
    std::free(data_);
  else
    retireMapping(mapping_);
}

}  // namespace moorea::device
