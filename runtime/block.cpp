#include "runtime/block.h"

namespace moorea::runtime {

bool blocksOverlap(const Layout& first, const Layout& second, const Extent& extent) {
  if (coveredRange(first, extent).end() <= second.start || coveredRange(second, extent).end() <= first.start)
    return false;
  // Each block's rows lie in ascending order, so one merging pass meets any pair that overlaps.
  const auto rowStart = [&](const Layout& layout, size_t row) {
    return layout.start + row / extent[1] * layout.slicePitch + row % extent[1] * layout.rowPitch;
  };
  const size_t rows = extent[1] * extent[2];
  for (size_t firstRow = 0, secondRow = 0; firstRow < rows && secondRow < rows;) {
    const size_t a = rowStart(first, firstRow);
    const size_t b = rowStart(second, secondRow);
    if (a < b + extent[0] && b < a + extent[0]) return true;
    ++(a < b ? firstRow : secondRow);
  }
  return false;
}

}  // namespace moorea::runtime
