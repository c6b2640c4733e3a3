#include "device/cpu/solo_trial.h"

#include <catch2/catch.hpp>

namespace moorea::device {
namespace {

// Of 1,000 launches, which take 100 ns when shared.
int launchesThatStartAlone(SoloTrial& trial, uint64_t nanosecondsAlone) {
  int count = 0;
  for (int launch = 0; launch < 1000; ++launch) {
    const bool isAlone = trial.isDue();
    count += isAlone;
    if (isAlone && trial.keepsAhead(10, nanosecondsAlone)) {
      trial.recordWin();
      continue;
    }
    if (isAlone) trial.recordLoss();
    trial.recordShared(10, 100);
  }
  return count;
}

TEST_CASE("a kernel runs alone while that is faster, and seldom tries otherwise") {
  SoloTrial trial;
  CHECK(launchesThatStartAlone(trial, 30) > 970);
  CHECK(launchesThatStartAlone(trial, 190) <= 11);
  launchesThatStartAlone(trial, 30);
  CHECK(launchesThatStartAlone(trial, 30) > 970);
}

}  // namespace
}  // namespace moorea::device
