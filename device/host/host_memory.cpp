#include "device/host/host_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <utility>

#include "device/device.h"

namespace moorea::device {
namespace {

constexpr size_t kSlack = 256;
constexpr size_t kPage = 4096;
constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kLargest = size_t{1} << 46;

// Buffers that all began on a huge page would compete for the same cache sets when indexed alike.
size_t nextStagger() {
  static std::atomic<size_t> count{0};
  return count.fetch_add(1, std::memory_order_relaxed) % 16 * (kPage + 2 * kAllocationAlignment);
}

}  // namespace

HostMemory::HostMemory(size_t bytes) {
  require(bytes <= kLargest, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
  size_ = alignUp(bytes + kSlack, kAllocationAlignment);
  if (size_ < kHugePage) {
    data_ = static_cast<std::byte*>(std::aligned_alloc(kAllocationAlignment, size_));
    require(data_, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
    return;
  }
  const size_t stagger = nextStagger();
  const size_t used = alignUp(stagger + size_, kPage);
  mappingSize_ = used + kHugePage;
  void* mapping = mmap(nullptr, mappingSize_, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(mapping != MAP_FAILED, CL_MEM_OBJECT_ALLOCATION_FAILURE, "cannot allocate ", bytes, " bytes");
  mapping_ = mapping;
  const auto address = reinterpret_cast<uintptr_t>(mapping);
  std::byte* start = static_cast<std::byte*>(mapping) + (alignUp(address, kHugePage) - address);
  madvise(start, used, MADV_HUGEPAGE);
  data_ = start + stagger;
}

HostMemory::HostMemory(HostMemory&& other) noexcept { *this = std::move(other); }

HostMemory& HostMemory::operator=(HostMemory&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  std::swap(mapping_, other.mapping_);
  std::swap(mappingSize_, other.mappingSize_);
  return *this;
}

HostMemory::~HostMemory() {
  if (mapping_)
    munmap(mapping_, mappingSize_);
  else
    std::free(data_);
}

}  // namespace moorea::device
