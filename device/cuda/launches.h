#pragma once

#include "device/cuda/cuda_module.h"

namespace moorea::device::cuda {

/// One CUDA grid, whose blocks are all of one size.
struct GridLaunch {
  FunctionHandle function = nullptr;
  uint64_t serial = 0;
  std::array<unsigned, 3> blocks{};
  std::array<unsigned, 3> threads{};
  unsigned sharedBytes = 0;
  Bytes parameters;

  bool operator==(const GridLaunch&) const = default;
};

/// Appends the grids that together make up a range: usually one.
void splitIntoGrids(const CudaEntry& entry, const Grid& range, ByteView kernarg, std::vector<GridLaunch>& grids);

/// Expects the card's context to be current.
void launchOneByOne(StreamHandle stream, std::span<const GridLaunch> grids);

/// The graphs of a command buffer: one for each unbroken run of launches.
class Graphs final : public Recording {
 public:
  explicit Graphs(const Card& card) : card_(card) {}

  /// Makes the run's graph when it comes unchanged a second time. Expects the card's context to be current.
  void launch(StreamHandle stream, size_t run, const std::vector<GridLaunch>& grids);

 private:
  struct Run {
    std::vector<GridLaunch> grids;
    Card::Owned<ReadyGraphHandle> graph;
  };

  Card::Owned<ReadyGraphHandle> makeGraph(std::span<const GridLaunch> grids) const;

  const Card& card_;
  std::mutex mutex_;
  std::vector<Run> runs_;
};

}  // namespace moorea::device::cuda
