#include "device/cpu/variant_race.h"

#include <catch2/catch.hpp>

namespace moorea::device {
namespace {

// Returns how many pieces each variant ran. Every third piece costs `unevenness` times as much, whoever runs it.
std::vector<int> runUntilOver(VariantRace& race, const std::vector<uint64_t>& nanosecondsPerPiece,
                              uint64_t unevenness) {
  std::vector<int> turns(nanosecondsPerPiece.size());
  for (int launch = 0; launch < 1000 && !race.isOver(); ++launch) {
    for (uint64_t piece = 0; piece < 30; ++piece) {
      const size_t variant = race.variantFor(piece);
      ++turns[variant];
      race.record(variant, 100, nanosecondsPerPiece[variant] * (piece % 3 == 0 ? unevenness : 1));
    }
    race.endLaunch();
  }
  return turns;
}

TEST_CASE("the fastest variant wins even when parts of the grid cost more") {
  VariantRace race(3);
  runUntilOver(race, {12'000, 11'000, 10'000}, 2);
  REQUIRE(race.isOver());
  CHECK(race.variantFor(0) == 2);
  CHECK(race.variantFor(1) == 2);
}

TEST_CASE("a far slower variant is dropped after a few turns") {
  VariantRace race(4);
  const std::vector<int> turns = runUntilOver(race, {10'000, 200'000, 9'000, 11'000}, 1);
  CHECK(turns[1] <= 6);
  CHECK(race.variantFor(0) == 2);
}

TEST_CASE("turns grow to about a millisecond of the fastest variant") {
  VariantRace race(2);
  for (uint64_t turn = 0; turn < 40; ++turn) {
    const size_t variant = race.variantFor(turn);
    race.record(variant, race.itemsPerTurn(), race.itemsPerTurn() * (variant == 0 ? 100 : 200));
  }
  CHECK(race.itemsPerTurn() >= 10'000);
  CHECK(race.itemsPerTurn() < 20'000);
}

TEST_CASE("a single variant has no race") { CHECK(VariantRace(1).isOver()); }

}  // namespace
}  // namespace moorea::device
