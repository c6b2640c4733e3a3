#pragma once

namespace moorea::cpu {

/// Vectors of so many lanes have AVX-512's scatters and two-source permutes.
constexpr unsigned kLanesWithScatters = 16;

/// The block of a work-group's items that runs at once, and how it lies in vector registers.
///
/// A run is a stretch of items that follow one another in x. The gang is `columns` runs wide and `rows` runs high, and
/// its runs fill vectors in row order. Runs shorter than a vector come in one column.
struct Gang {
  unsigned lanes = 1;  ///< Of one vector.
  unsigned runLength = 1;
  unsigned columns = 1;
  unsigned rows = 1;

  unsigned width() const { return runLength * columns; }
  unsigned size() const { return width() * rows; }
  unsigned runs() const { return columns * rows; }
  unsigned vectors() const { return size() / lanes; }
  unsigned runsPerVector() const { return lanes / runLength; }

  bool operator==(const Gang&) const = default;
};

}  // namespace moorea::cpu
