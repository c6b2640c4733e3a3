// Memory for commands. One thread often makes them while another ends them, and malloc's lock would put both to sleep.
#pragma once

#include <cstddef>

namespace moorea::runtime {

/// Nearly all commands fit in this, and blocks of this size are kept for the next.
constexpr size_t kUsualCommandBytes = 512;

/// Both are thread-safe, and never wait for another thread.
void* allocateCommandMemory(size_t bytes);
void freeCommandMemory(void* memory) noexcept;

/// For a command or block that is needed next, and may be in another core's cache. It may be null.
inline void prefetchCommand(const void* memory) {
  constexpr size_t kCacheLine = 64;
  for (size_t offset = 0; memory && offset < kUsualCommandBytes; offset += kCacheLine)
    __builtin_prefetch(static_cast<const char*>(memory) + offset, 1);
}

}  // namespace moorea::runtime
