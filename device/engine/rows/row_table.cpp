#include "device/engine/rows/row_table.h"

#include "device/engine/rows/row_sets.h"

namespace moorea::engine {

RowTable::RowTable(device::SimdLevel level) {
  const auto use = [this]<int Level>(SimdRows<Level> simd) {
    resume_ = simd.resume;
    for (const Rows rows :
         {scalarRows(), controlRows(), atomicRows(), simd.integers(), simd.floats(), simd.transcendentals(),
          simd.conversions(), simd.comparisons(), simd.media(), simd.crossLane(), simd.memory()}) {
      for (const Row& row : rows) rows_.emplace(row.name, &row);
    }
  };
  switch (level) {
    case device::SimdLevel::Baseline: use(SimdRows<0>()); break;
    case device::SimdLevel::Avx2: use(SimdRows<1>()); break;
    case device::SimdLevel::Avx512: use(SimdRows<2>()); break;
  }
}

const Row* RowTable::find(std::string_view name) const {
  const auto found = rows_.find(name);
  return found == rows_.end() ? nullptr : found->second;
}

const RowTable& hostRows() {
  [[clang::no_destroy]] static const RowTable table(device::simdLevel());
  return table;
}

}  // namespace moorea::engine
