#include "icd/blocks.h"

#include "icd/entry.h"

namespace moorea::icd {

MemoryBlock linearBlock(Memory& buffer, size_t offset, const Extent& extent) {
  const size_t size = extent[0] * extent[1] * extent[2];
  require(fitsWithin(offset, size, buffer.size()), CL_INVALID_VALUE, size, " bytes at offset ", offset,
          " are outside a buffer of ", buffer.size());
  return {buffer, tightLayout(offset, extent)};
}

size_t endOf(const Layout& layout, const Extent& extent) {
  const size_t lastRow = saturatedSum(saturatedProduct(extent[2] - 1, layout.slicePitch),
                                      saturatedProduct(extent[1] - 1, layout.rowPitch));
  return saturatedSum(saturatedSum(layout.start, lastRow), extent[0]);
}

ByteView readPattern(const void* pattern, size_t patternSize, size_t offset, size_t size) {
  require(pattern && std::has_single_bit(patternSize) && patternSize <= kMaxPatternBytes, CL_INVALID_VALUE,
          "the pattern is null, or its size is not a power of two up to ", kMaxPatternBytes);
  require(offset % patternSize == 0 && size % patternSize == 0, CL_INVALID_VALUE,
          "the offset and the size must be multiples of the pattern's size");
  return {static_cast<const std::byte*>(pattern), patternSize};
}

void checkDisjoint(const MemoryBlock& first, const MemoryBlock& second, const Extent& extent) {
  require(&first.memory.storage() != &second.memory.storage() ||
              !blocksOverlap(locate(first.memory.origin(), first.layout), locate(second.memory.origin(), second.layout),
                             extent),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
}

}  // namespace moorea::icd
