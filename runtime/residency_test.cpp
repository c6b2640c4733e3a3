#include "runtime/residency.h"

#include <random>
#include <vector>

#include <catch2/catch.hpp>

namespace moorea::runtime {
namespace {

TEST_CASE("Residency agrees with a record of every byte, and merges equal stretches") {
  constexpr size_t kSize = 64;
  std::mt19937 random(Catch::rngSeed());
  std::vector<Residency::Copies> model(kSize);
  Residency residency;
  size_t wrong = 0;
  for (int step = 0; step < 5000; ++step) {
    const size_t offset = random() % kSize;
    const Residency::Copies copy = 1 << random() % 3;
    const bool reads = random() % 2 == 0;
    size_t next = offset;
    const ByteRange range{offset, random() % (kSize - offset + 1)};
    residency.update(range, [&](ByteRange stretch, Residency::Copies current) {
      const Residency::Copies changed = reads ? current | copy : copy;
      wrong += stretch.offset != next;
      for (; next < stretch.end(); ++next) wrong += std::exchange(model[next], changed) != current;
      return changed;
    });
    wrong += next != range.end();
  }
  CHECK(wrong == 0);

  residency.update({0, kSize}, [](ByteRange, Residency::Copies) { return 1; });
  CHECK(residency.stretches() == 2);
}

}  // namespace
}  // namespace moorea::runtime
