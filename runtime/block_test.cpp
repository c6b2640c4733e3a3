#include "runtime/block.h"

#include <bitset>
#include <random>

#include <catch2/catch.hpp>

namespace moorea::runtime {
namespace {

std::bitset<512> bytesOf(const Layout& layout, const Extent& extent) {
  std::bitset<512> bytes;
  for (size_t z = 0; z < extent[2]; ++z)
    for (size_t y = 0; y < extent[1]; ++y)
      for (size_t x = 0; x < extent[0]; ++x) bytes.set(layout.start + z * layout.slicePitch + y * layout.rowPitch + x);
  return bytes;
}

TEST_CASE("Blocks overlap exactly when they share a byte") {
  std::mt19937 random(Catch::rngSeed());
  size_t wrong = 0;
  for (int trial = 0; trial < 20000; ++trial) {
    const Extent extent{1 + random() % 4, 1 + random() % 3, 1 + random() % 3};
    const auto anyLayout = [&] {
      const size_t rowPitch = extent[0] + random() % 12;
      return Layout{random() % 40, rowPitch, rowPitch * extent[1] + random() % 20};
    };
    const Layout first = anyLayout();
    const Layout second = anyLayout();
    wrong += blocksOverlap(first, second, extent) != (bytesOf(first, extent) & bytesOf(second, extent)).any();
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace moorea::runtime
