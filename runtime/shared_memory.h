#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "runtime/object.h"

namespace moorea::runtime {

class Context;
class Memory;

/// A context's shared virtual memory. Each allocation is a buffer that the application knows only by its address,
/// which is the same on the host and on every device. Thread-safe.
class SharedMemory {
 public:
  /// The allocation keeps `context` alive until it is freed.
  void* allocate(Context& context, cl_mem_flags access, size_t size);
  /// Ignores a pointer that is not from allocate(). Commands that use the allocation keep it alive.
  void free(const void* pointer);
  /// The allocation that holds all of the range, or null.
  Ref<Memory> find(const void* pointer, size_t size = 0) const;

  /// Of all allocations so far, and 0 if there has been none. Kernels may follow pointers into any of them.
  size_t largestSize() const { return largestSize_.load(std::memory_order_relaxed); }

 private:
  mutable std::mutex mutex_;
  std::map<uintptr_t, Memory*> allocations_;  ///< Each holds a reference.
  std::atomic<size_t> largestSize_{0};
};

}  // namespace moorea::runtime
