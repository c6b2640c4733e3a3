#include "conformance/fuzz/parsers.h"

#include <random>

#include <catch2/catch.hpp>

namespace moorea::fuzz {
namespace {

/// Makes one to four small changes, of the kinds that upset a length, an offset or a delimiter.
Bytes mutate(Bytes bytes, std::mt19937& random) {
  for (unsigned changes = 1 + random() % 4; changes > 0 && !bytes.empty(); --changes) {
    const auto at = bytes.begin() + random() % bytes.size();
    const std::byte other = bytes[random() % bytes.size()];
    switch (random() % 8) {
      case 0: bytes.erase(at, bytes.end()); break;
      case 1: bytes.erase(at); break;
      case 2: bytes.insert(at, other); break;
      case 3: std::fill_n(at, std::min<size_t>(8, bytes.end() - at), std::byte{0xff}); break;
      case 4: *at = other; break;
      default: *at ^= std::byte{1} << random() % 8;
    }
  }
  return bytes;
}

TEST_CASE("Parsers keep their properties on damaged input") {
  constexpr size_t kMutations = 4000;
  for (const Parser& parser : parsers()) {
    DYNAMIC_SECTION(parser.name) {
      const std::vector<Bytes> seeds = parser.seeds();
      for (const Bytes& seed : seeds) CHECK(parser.check(seed));

      std::mt19937 random(Catch::rngSeed());
      size_t accepted = 0;
      for (size_t round = 0; round < kMutations; ++round) {
        CAPTURE(round);
        REQUIRE_NOTHROW(accepted += parser.check(mutate(seeds[round % seeds.size()], random)));
      }
      // Mutations that all fail at the first check, or never fail, would test little.
      CHECK(accepted > kMutations / 100);
      CHECK(accepted < kMutations);
    }
  }
}

}  // namespace
}  // namespace moorea::fuzz
