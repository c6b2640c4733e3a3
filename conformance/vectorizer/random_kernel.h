#pragma once

#include <cstdint>
#include <string>

#include "conformance/support/session.h"

namespace moorea::test {

/// A kernel with no race and no undefined behaviour, whose every operation is exact, and a launch for it:
///
///     k(global const uint* in, global uint* out, global uint* totals, local uint* passed, uint n, int m)
struct RandomKernel {
  static constexpr size_t kInputWords = 4096;
  static constexpr size_t kOutputWordsPerItem = 16;
  static constexpr size_t kTotalWords = 16;

  std::string source;
  Range global;
  Range local;
  Range offset;
  size_t items = 1;
  size_t groupItems = 1;
  uint32_t n = 0;
  int32_t m = 0;
};

RandomKernel makeRandomKernel(uint64_t seed);

}  // namespace moorea::test
