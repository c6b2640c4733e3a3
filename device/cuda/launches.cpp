#include "device/cuda/launches.h"

#include <algorithm>

#include "device/abi/byte_io.h"
#include "device/abi/nvptx_abi.h"

namespace moorea::device::cuda {
namespace {

constexpr std::array<uint64_t, 3> kMostBlocks{INT32_MAX, UINT16_MAX, UINT16_MAX};

/// Hands the driver all of a kernel's parameters as one block.
class PackedParameters {
 public:
  explicit PackedParameters(const Bytes& bytes)
      : size_(bytes.size()),
        list_{reinterpret_cast<void*>(kPointerFollows), const_cast<std::byte*>(bytes.data()),
              reinterpret_cast<void*>(kSizeFollows), &size_, nullptr} {}
  PackedParameters(const PackedParameters&) = delete;
  PackedParameters& operator=(const PackedParameters&) = delete;

  void** list() { return list_.data(); }

 private:
  static constexpr uintptr_t kPointerFollows = 1;
  static constexpr uintptr_t kSizeFollows = 2;

  size_t size_;
  std::array<void*, 5> list_;
};

}  // namespace

void splitIntoGrids(const CudaEntry& entry, const Grid& range, ByteView kernarg, std::vector<GridLaunch>& grids) {
  const auto offset =
      readValue<std::array<uint64_t, 3>>(kernarg.subspan(entry.hiddenOffset + offsetof(HiddenArguments, globalOffset)));
  GridLaunch grid{.function = entry.function, .serial = entry.serial, .sharedBytes = range.localBytes};
  NvptxGridOrigin origin{};

  const auto forEachStretch = [&](size_t axis, const auto& visit) {
    const uint64_t size = range.groupSize[axis];
    for (uint64_t done = 0; done < range.items[axis]; done += uint64_t{grid.blocks[axis]} * grid.threads[axis]) {
      const uint64_t left = range.items[axis] - done;
      grid.threads[axis] = std::min(size, left);
      grid.blocks[axis] = std::clamp<uint64_t>(left / size, 1, kMostBlocks[axis]);
      origin.firstItem[axis] = offset[axis] + done;
      origin.firstGroup[axis] = done / size;
      visit();
    }
  };
  const auto add = [&] {
    Bytes& parameters = grids.emplace_back(grid).parameters;
    parameters = copyOf(kernarg.first(entry.hiddenOffset + kNvptxHiddenBytes));
    writeValue(parameters, entry.hiddenOffset + kNvptxOriginOffset, origin);
  };
  forEachStretch(2, [&] { forEachStretch(1, [&] { forEachStretch(0, add); }); });
}

void launchOneByOne(StreamHandle stream, std::span<const GridLaunch> grids) {
  for (const auto& [function, serial, blocks, threads, sharedBytes, parameters] : grids)
    check(driver().cuLaunchKernel(function, blocks[0], blocks[1], blocks[2], threads[0], threads[1], threads[2],
                                  sharedBytes, stream, nullptr, PackedParameters(parameters).list()),
          "start the kernel");
}

void Graphs::launch(StreamHandle stream, size_t run, const std::vector<GridLaunch>& grids) {
  if (grids.size() == 1) return launchOneByOne(stream, grids);
  const std::lock_guard lock(mutex_);
  if (runs_.size() <= run) runs_.resize(run + 1);
  Run& kept = runs_[run];
  if (kept.grids != grids) {
    kept = {grids};
    return launchOneByOne(stream, grids);
  }
  if (!kept.graph) kept.graph = makeGraph(grids);
  check(driver().cuGraphLaunch(kept.graph.get(), stream), "start the command buffer");
}

Card::Owned<ReadyGraphHandle> Graphs::makeGraph(std::span<const GridLaunch> grids) const {
  GraphHandle graph = nullptr;
  check(driver().cuGraphCreate(&graph, 0), "make a graph");
  const auto owner = card_.own(graph, driver().cuGraphDestroy);
  NodeHandle last = nullptr;
  for (const GridLaunch& grid : grids) {
    PackedParameters parameters(grid.parameters);
    const KernelNode node{grid.function, grid.blocks, grid.threads, grid.sharedBytes, nullptr, parameters.list()};
    NodeHandle before = last;
    check(driver().cuGraphAddKernelNode(&last, graph, before ? &before : nullptr, before ? 1 : 0, &node),
          "make a graph");
  }
  ReadyGraphHandle ready = nullptr;
  check(driver().cuGraphInstantiateWithFlags(&ready, graph, 0), "make a graph");
  return card_.own(ready, driver().cuGraphExecDestroy);
}

}  // namespace moorea::device::cuda
