#pragma once

#include <algorithm>
#include <bit>

#include "device/abi/text.h"

namespace moorea {

/// OpenCL C's name for a number of 1, 2, 4 or 8 bytes.
inline std::string scalarTypeName(uint64_t bytes, bool isReal, bool isSigned) {
  constexpr std::string_view kIntegers[] = {"char", "short", "int", "long"};
  constexpr std::string_view kReals[] = {"", "half", "float", "double"};
  const int rank = std::min(std::countr_zero(bytes), 3);
  return isReal ? concat(kReals[rank]) : concat(isSigned ? "" : "u", kIntegers[rank]);
}

}  // namespace moorea
