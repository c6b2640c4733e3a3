#pragma once

#include "device/device.h"
#include "runtime/residency.h"

namespace moorea::runtime {

using device::Extent;

/// Where a rectangular block starts in some memory, and how its rows and slices are spaced.
using Layout = device::Strided<size_t>;

/// From the block's first byte to its last. Expects a non-empty block that is known to lie inside its memory.
inline ByteRange coveredRange(const Layout& layout, const Extent& extent) {
  return {layout.start, (extent[2] - 1) * layout.slicePitch + (extent[1] - 1) * layout.rowPitch + extent[0]};
}

inline bool isContiguous(const Layout& layout, const Extent& extent) {
  return coveredRange(layout, extent).size == extent[0] * extent[1] * extent[2];
}

inline Layout tightLayout(size_t start, const Extent& extent) { return {start, extent[0], extent[0] * extent[1]}; }

template <class Pointer>
device::Strided<Pointer> locate(Pointer base, const Layout& layout) {
  return {base + layout.start, layout.rowPitch, layout.slicePitch};
}

/// Whether two blocks of one extent in the same memory share a byte.
bool blocksOverlap(const Layout& first, const Layout& second, const Extent& extent);

}  // namespace moorea::runtime
