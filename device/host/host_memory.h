#pragma once

#include <cstddef>

#include "device/host/spare_mappings.h"

namespace moorea::device {

/// Uninitialised memory, aligned to kAllocationAlignment. Large blocks commit lazily and use huge pages.
class HostMemory {
 public:
  HostMemory() = default;
  /// Throws CL_MEM_OBJECT_ALLOCATION_FAILURE.
  explicit HostMemory(size_t bytes);
  HostMemory(HostMemory&& other) noexcept;
  HostMemory& operator=(HostMemory&& other) noexcept;
  ~HostMemory();

  std::byte* data() const { return data_; }
  /// What may be touched: the size asked for and some slack, so that a slight overrun harms nothing.
  size_t size() const { return size_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
  MappedRange mapping_;  ///< Empty for a block from the heap.
};

}  // namespace moorea::device
