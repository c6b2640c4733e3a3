#include "runtime/command_memory.h"

#include <malloc.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>
#include <utility>

namespace moorea::runtime {
namespace {

// Reuse would hide mistakes from the address sanitizer.
constexpr size_t kMostReturned = __has_feature(address_sanitizer) ? 0 : 4096;

struct Block {
  Block* next;
};

// Blocks are pushed here one by one, but only ever taken all at once, which needs no lock to be safe.
struct alignas(64) Returned {
  std::atomic<Block*> newest{nullptr};
  std::atomic<size_t> roughCount{0};
} returned;

struct alignas(64) Stock {
  std::atomic<bool> inUse{false};
  Block* first = nullptr;
} stock;

void* takeFromStock() {
  if (stock.inUse.exchange(true, std::memory_order_acquire)) return nullptr;
  if (!stock.first && returned.newest.load(std::memory_order_relaxed)) {
    stock.first = returned.newest.exchange(nullptr, std::memory_order_acquire);
    returned.roughCount.store(0, std::memory_order_relaxed);
  }
  Block* block = stock.first;
  if (block) {
    stock.first = block->next;
    prefetchCommand(stock.first);
  }
  stock.inUse.store(false, std::memory_order_release);
  return block;
}

}  // namespace

void* allocateCommandMemory(size_t bytes) {
  void* memory = bytes <= kUsualCommandBytes ? takeFromStock() : nullptr;
  if (!memory) memory = std::malloc(std::max(bytes, kUsualCommandBytes));
  if (!memory) throw std::bad_alloc();
  return memory;
}

void freeCommandMemory(void* memory) noexcept {
  const size_t count = returned.roughCount.load(std::memory_order_relaxed);
  if (count >= kMostReturned || malloc_usable_size(memory) > 2 * kUsualCommandBytes) return std::free(memory);
  returned.roughCount.store(count + 1, std::memory_order_relaxed);
  auto* block = new (memory) Block{returned.newest.load(std::memory_order_relaxed)};
  while (!returned.newest.compare_exchange_weak(block->next, block, std::memory_order_release)) continue;
}

}  // namespace moorea::runtime
