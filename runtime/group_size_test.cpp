#include "runtime/group_size.h"

#include <catch2/catch.hpp>

namespace moorea::runtime {
namespace {

using Size = std::array<uint32_t, 3>;

Size choose(uint64_t x, uint64_t y = 1, uint64_t z = 1) {
  return chooseGroupSize({x, y, z}, {.maxGroupSize = 1024, .groupSizeMultiple = 64},
                         {.computeUnits = 4, .preferredGroupSize = 256});
}

TEST_CASE("A chosen group is whole waves near the preferred size, and wide in x") {
  CHECK(choose(1 << 20) == Size{256, 1, 1});
  CHECK(choose(1920, 1080) == Size{192, 1, 1});
  CHECK(choose(64, 4096) == Size{64, 4, 1});
  CHECK(choose(8, 8, 4096) == Size{8, 8, 4});
}

TEST_CASE("A small launch is cut into enough groups, but none narrower than a wave") {
  CHECK(choose(2048) == Size{128, 1, 1});
  CHECK(choose(128) == Size{64, 1, 1});
  CHECK(choose(5) == Size{5, 1, 1});
}

TEST_CASE("A group above the preferred size is taken where smaller ones would leave lanes idle") {
  CHECK(choose(2 * 509 * 1021) == Size{509, 1, 1});
}

TEST_CASE("A chosen group divides the range and is within the kernel's limit") {
  size_t wrong = 0;
  for (uint64_t x = 1; x < 3000; ++x) {
    for (const uint64_t y : {1, 7, 1000}) {
      const Size size = choose(x, y, 6);
      wrong += x % size[0] != 0 || y % size[1] != 0 || 6 % size[2] != 0 || size[0] * size[1] * size[2] > 1024;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace moorea::runtime
