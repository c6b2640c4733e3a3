#include "runtime/shared_memory.h"

#include <algorithm>

#include "runtime/memory.h"

namespace moorea::runtime {

void* SharedMemory::allocate(Context& context, cl_mem_flags access, size_t size) {
  auto memory = make<Memory>(context, CL_MEM_OBJECT_BUFFER, access, size, nullptr);
  std::byte* const pointer = memory->share();
  const std::lock_guard lock(mutex_);
  allocations_.emplace(reinterpret_cast<uintptr_t>(pointer), memory.get());
  memory.detach();
  largestSize_.store(std::max(largestSize(), size), std::memory_order_relaxed);
  return pointer;
}

void SharedMemory::free(const void* pointer) {
  // Released after the lock, since it may be the last thing that holds the context.
  Ref<Memory> memory;
  const std::lock_guard lock(mutex_);
  if (const auto node = allocations_.extract(reinterpret_cast<uintptr_t>(pointer)))
    memory = Ref<Memory>::adopt(node.mapped());
}

Ref<Memory> SharedMemory::find(const void* pointer, size_t size) const {
  if (largestSize() == 0) return {};
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const std::lock_guard lock(mutex_);
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) return {};
  const auto [start, memory] = *std::prev(after);
  return fitsWithin(address - start, size, memory->size()) ? Ref(*memory) : Ref<Memory>();
}

}  // namespace moorea::runtime
