#include "device/cuda/launches.h"

#include <catch2/catch.hpp>

#include "device/abi/byte_io.h"
#include "device/abi/nvptx_abi.h"

namespace moorea::device::cuda {
namespace {

using Sizes = std::array<unsigned, 3>;

std::vector<GridLaunch> gridsOf(const Grid& range) {
  const HiddenArguments hidden{.globalOffset = {1000, 2000, 3000}};
  std::vector<GridLaunch> grids;
  splitIntoGrids(CudaEntry(), range, bytesOfValue(hidden), grids);
  return grids;
}

NvptxGridOrigin originOf(const GridLaunch& grid) {
  return readValue<NvptxGridOrigin>(ByteView(grid.parameters).subspan(kNvptxOriginOffset));
}

TEST_CASE("A range of whole groups is one grid") {
  const auto grids = gridsOf({.items = {1024, 6, 1}, .groupSize = {64, 2, 1}});
  REQUIRE(grids.size() == 1);
  CHECK(grids[0].blocks == Sizes{16, 3, 1});
  CHECK(grids[0].threads == Sizes{64, 2, 1});
  CHECK(originOf(grids[0]).firstItem[2] == 3000);
}

TEST_CASE("Partial groups are grids of their own") {
  const auto grids = gridsOf({.items = {70, 5, 3}, .groupSize = {32, 2, 2}});
  REQUIRE(grids.size() == 8);
  CHECK(grids.front().blocks == Sizes{2, 2, 1});
  CHECK(grids.back().blocks == Sizes{1, 1, 1});
  CHECK(grids.back().threads == Sizes{6, 1, 1});
  CHECK(originOf(grids.back()).firstItem[0] == 1064);
  CHECK(originOf(grids.back()).firstGroup[1] == 2);
}

TEST_CASE("A range taller than a grid may be is cut") {
  const auto grids = gridsOf({.items = {1, 140000, 1}, .groupSize = {1, 2, 1}});
  REQUIRE(grids.size() == 2);
  CHECK(grids[0].blocks[1] == 65535);
  CHECK(grids[1].blocks[1] == 70000 - 65535);
  CHECK(originOf(grids[1]).firstItem[1] == 2000 + 2 * 65535);
}

}  // namespace
}  // namespace moorea::device::cuda
