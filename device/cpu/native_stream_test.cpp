#include "device/cpu/native_stream.h"

#include <catch2/catch.hpp>

#include "device/cpu/native_module.h"

namespace moorea::device {
namespace {

constexpr std::array<uint32_t, 3> kGroups{3, 4, 5};
std::array<std::atomic<int>, size_t{kGroups[0]} * kGroups[1] * kGroups[2]> runs;

// The argument is the kernel's lane axis.
void countRuns(const std::byte* kernarg, const uint32_t* first, uint32_t count, std::byte*, std::byte*) {
  for (uint32_t index = 0; index < count; ++index) {
    std::array group{first[0] + index, first[1], first[2]};
    std::swap(group[0], group.at(static_cast<size_t>(*kernarg)));
    ++runs.at((group[2] * kGroups[1] + group[1]) * kGroups[0] + group[0]);
  }
}

TEST_CASE("code with any axis for x runs just the groups that earlier slices have left") {
  const uint8_t axis = GENERATE(0, 1, 2);
  const NativeEntry entry({{.run = countRuns, .gangWidth = 1, .gangHeight = 1, .laneAxis = axis}});
  for (uint64_t first = 0; first < runs.size(); ++first) {
    std::ranges::fill(runs, 0);
    NativeStream().launch(
        entry,
        {.items = {kGroups[0] * 2ULL, kGroups[1], kGroups[2] * 3ULL}, .groupSize = {2, 1, 3}, .firstGroup = first},
        std::array{std::byte{axis}});
    for (size_t group = 0; group < runs.size(); ++group) REQUIRE(runs[group] == (group >= first));
  }
}

}  // namespace
}  // namespace moorea::device
