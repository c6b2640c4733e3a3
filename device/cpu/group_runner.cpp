#include "device/cpu/group_runner.h"

#include <algorithm>
#include <utility>

#include "device/host/host_memory.h"
#include "device/host/threads.h"

namespace moorea::device {
namespace {

static_assert(kAllocationAlignment % kCpuMemoryAlignment == 0);

// A thread keeps its memory between launches unless it has grown past this.
constexpr size_t kKeptBytes = size_t{16} << 20;

// The local memory and workspace of the groups that this thread runs.
class GroupMemory {
 public:
  explicit GroupMemory(size_t workspaceBytes) {
    if (!threadEnded) memory_ = std::move(kept.memory);
    const size_t bytes = kLocalSpace + workspaceBytes + kMargin;
    if (memory_.size() >= bytes) return;
    memory_ = HostMemory(bytes);
    // A masked access takes hundreds of cycles whenever an idle lane of it lies on a page that was never touched.
    std::fill_n(memory_.data(), kLocalSpace, std::byte{0});
  }
  ~GroupMemory() {
    if (!threadEnded && memory_.size() <= kKeptBytes) kept.memory = std::move(memory_);
  }

  std::byte* local() const { return memory_.data() + kMargin; }
  std::byte* workspace() const { return memory_.data() + kLocalSpace; }

 private:
  // Kernels written for cards, where a stray local access is harmless, sometimes read a little outside.
  // So does a vector with idle lanes.
  static constexpr size_t kMargin = 4096;
  static constexpr size_t kLocalSpace = kMargin + kLocalMemoryLimit + kMargin;

  // Exit handlers run after the main thread's thread_local objects are gone, and may still launch kernels.
  struct Kept {
    HostMemory memory;
    ~Kept() { threadEnded = true; }
  };
  static inline thread_local bool threadEnded = false;
  static inline thread_local Kept kept;

  HostMemory memory_;
};

size_t workspaceBytes(const CpuKernelDescriptor& kernel, const Grid& grid) {
  const size_t gangs = size_t{divideUp(grid.groupSize[0], kernel.gangWidth)} *
                       divideUp(grid.groupSize[1], kernel.gangHeight) * grid.groupSize[2];
  return kernel.sharedBytes + gangs * kernel.gangBytes;
}

// A kernel with another axis for x goes over the whole grid, and leaves out what came before the first group in the
// launch's own order. Returns how many such groups its row has from `group` on.
uint64_t groupsDone(const CpuKernelDescriptor& kernel, const Grid& seen, std::array<uint32_t, 3> group) {
  const Grid grid = asSeenBy(kernel, seen);
  std::swap(group[0], group[kernel.laneAxis]);
  const uint64_t number = (group[2] * grid.groups(1) + group[1]) * grid.groups(0) + group[0];
  const uint64_t step = grid.groups(0) * (kernel.laneAxis == 2 ? grid.groups(1) : 1);
  return number < grid.firstGroup ? divideUp(grid.firstGroup - number, step) : 0;
}

}  // namespace

Grid asSeenBy(const CpuKernelDescriptor& kernel, Grid grid) {
  std::swap(grid.items[0], grid.items.at(kernel.laneAxis));
  std::swap(grid.groupSize[0], grid.groupSize.at(kernel.laneAxis));
  return grid;
}

uint64_t runGroups(const CpuKernelDescriptor& kernel, const Grid& grid, ByteView kernarg, uint64_t begin,
                   uint64_t end) {
  const GroupMemory memory(workspaceBytes(kernel, grid));
  const KernelFloatMode mode(kernel.flushesDenormals);
  const uint64_t columns = grid.groups(0);
  const uint64_t rows = grid.groups(1);
  uint64_t total = 0;
  while (begin < end) {
    const uint64_t row = begin / columns;
    std::array first{static_cast<uint32_t>(begin % columns), static_cast<uint32_t>(row % rows),
                     static_cast<uint32_t>(row / rows)};
    const uint64_t count = std::min(end - begin, columns - first[0]);
    const uint64_t done = kernel.laneAxis && grid.firstGroup ? std::min(count, groupsDone(kernel, grid, first)) : 0;
    first[0] += done;
    if (done < count) kernel.run(kernarg.data(), first.data(), count - done, memory.local(), memory.workspace());
    begin += count;
    total += count - done;
  }
  return total;
}

}  // namespace moorea::device
