// Checks that turn an application's offsets, origins, regions and pitches into blocks.
#pragma once

#include "runtime/transfers.h"

namespace moorea::icd {

/// A block of `extent` laid out without gaps, `offset` bytes into a buffer.
runtime::MemoryBlock linearBlock(runtime::Memory& buffer, size_t offset, const runtime::Extent& extent);

/// Where a block ends, or SIZE_MAX if that is beyond counting.
size_t endOf(const runtime::Layout& layout, const runtime::Extent& extent);

/// The pattern for filling `size` bytes at `offset`.
ByteView readPattern(const void* pattern, size_t patternSize, size_t offset, size_t size);

/// Throws CL_MEM_COPY_OVERLAP.
void checkDisjoint(const runtime::MemoryBlock& first, const runtime::MemoryBlock& second,
                   const runtime::Extent& extent);

/// A block of the application's memory.
template <class Void>
auto hostBlock(Void* pointer, const runtime::Layout& layout) {
  using Byte = std::conditional_t<std::is_const_v<Void>, const std::byte, std::byte>;
  require(pointer != nullptr, CL_INVALID_VALUE, "the host pointer is null");
  return runtime::locate(static_cast<Byte*>(pointer), layout);
}

}  // namespace moorea::icd
