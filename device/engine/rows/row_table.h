#pragma once

#include <unordered_map>

#include "device/engine/rows/row.h"
#include "device/host/machine.h"

namespace moorea::engine {

/// All rows, with those that work on lanes in the build for one SIMD level and width of wave.
class RowTable {
 public:
  RowTable(device::SimdLevel level, unsigned waveWidth);

  unsigned waveWidth() const { return waveWidth_; }

  /// Null if there is no such row.
  const Row* find(std::string_view name) const;

  const std::unordered_map<std::string_view, const Row*>& all() const { return rows_; }

  /// Runs a wave until it stops.
  void resume(Wave& wave) const { resume_(wave); }

 private:
  std::unordered_map<std::string_view, const Row*> rows_;
  unsigned waveWidth_;
  void (*resume_)(Wave&) = nullptr;
};

/// The table for this processor.
const RowTable& hostRows(unsigned waveWidth);

}  // namespace moorea::engine
