#include "device/engine/rows/row_table.h"

#include "device/engine/rows/row_sets.h"

namespace moorea::engine {

RowTable::RowTable(device::SimdLevel level, unsigned waveWidth) : waveWidth_(waveWidth) {
  const auto use = [this](auto simd) {
    resume_ = simd.resume;
    for (const Rows rows :
         {scalarRows(), controlRows(), atomicRows(), simd.integers(), simd.floats(), simd.transcendentals(),
          simd.conversions(), simd.comparisons(), simd.media(), simd.crossLane(), simd.memory()}) {
      for (const Row& row : rows) rows_.emplace(row.name, &row);
    }
  };
  const bool isNarrow = waveWidth == 32;
  switch (level) {
    case device::SimdLevel::Baseline: isNarrow ? use(SimdRows<0, 32>()) : use(SimdRows<0, 64>()); break;
    case device::SimdLevel::Avx2: isNarrow ? use(SimdRows<1, 32>()) : use(SimdRows<1, 64>()); break;
    case device::SimdLevel::Avx512: isNarrow ? use(SimdRows<2, 32>()) : use(SimdRows<2, 64>()); break;
  }
}

const Row* RowTable::find(std::string_view name) const {
  const auto found = rows_.find(name);
  return found == rows_.end() ? nullptr : found->second;
}

const RowTable& hostRows(unsigned waveWidth) {
  if (waveWidth == 32) {
    [[clang::no_destroy]] static const RowTable narrow(device::simdLevel(), 32);
    return narrow;
  }
  [[clang::no_destroy]] static const RowTable wide(device::simdLevel(), 64);
  return wide;
}

}  // namespace moorea::engine
