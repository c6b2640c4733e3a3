// The files that hold rows.
#pragma once

#include "device/engine/rows/row.h"

namespace moorea::engine {

using Rows = std::span<const Row>;

Rows scalarRows();
Rows controlRows();
Rows atomicRows();

/// What the folder simd/ gives each time it is compiled. `Level` is a device::SimdLevel, and `Width` a wave's lanes.
template <int Level, unsigned Width>
struct SimdRows {
  static Rows integers();
  static Rows floats();
  static Rows transcendentals();
  static Rows conversions();
  static Rows comparisons();
  static Rows media();
  static Rows crossLane();
  static Rows memory();
  static void resume(Wave& wave);
};

}  // namespace moorea::engine
