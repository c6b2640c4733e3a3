#include "device/cpu/native_stream.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "device/cpu/native_module.h"
#include "device/host/host_memory.h"
#include "device/host/machine.h"
#include "device/host/thread_pool.h"
#include "device/host/threads.h"

namespace moorea::device {
namespace {

static_assert(kAllocationAlignment % kCpuMemoryAlignment == 0);

// Less work than this is done sooner than it is handed to another core.
constexpr uint64_t kLeastSharedPicoseconds = 4'000'000;
constexpr uint64_t kSoloPiecesPerCore = 4;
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

Grid asSeenBy(const CpuKernelDescriptor& kernel, Grid grid) {
  std::swap(grid.items[0], grid.items.at(kernel.laneAxis));
  std::swap(grid.groupSize[0], grid.groupSize.at(kernel.laneAxis));
  return grid;
}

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

void runGroups(const CpuKernelDescriptor& kernel, const Grid& grid, ByteView kernarg, uint64_t begin, uint64_t end) {
  const GroupMemory memory(workspaceBytes(kernel, grid));
  const KernelFloatMode mode(kernel.flushesDenormals);
  const uint64_t columns = grid.groups(0);
  const uint64_t rows = grid.groups(1);
  while (begin < end) {
    const uint64_t row = begin / columns;
    std::array first{static_cast<uint32_t>(begin % columns), static_cast<uint32_t>(row % rows),
                     static_cast<uint32_t>(row / rows)};
    const uint64_t count = std::min(end - begin, columns - first[0]);
    const uint64_t done = kernel.laneAxis && grid.firstGroup ? std::min(count, groupsDone(kernel, grid, first)) : 0;
    first[0] += done;
    if (done < count) kernel.run(kernarg.data(), first.data(), count - done, memory.local(), memory.workspace());
    begin += count;
  }
}

// A piece of fewer groups would leave lanes idle.
uint64_t groupsPerGang(const NativeEntry& entry, const Grid& grid) {
  uint64_t groups = 1;
  for (const CpuKernelDescriptor& variant : entry.variants)
    if (variant.mergesGroups) groups = std::max<uint64_t>(groups, variant.gangWidth / grid.groupSize[0]);
  return groups;
}

// Not the wall clock, which would charge a variant for the time that its thread was not running.
uint64_t threadNanoseconds() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * uint64_t{1'000'000'000} + time.tv_nsec;
}

// Returns how many of the groups it has run.
uint64_t runAloneWhileFaster(SoloTrial& trial, uint64_t groups, uint64_t groupItems, RangeTask task) {
  // A few groups may be waiting for each other.
  const uint64_t piece = groups / (kSoloPiecesPerCore * usableCores());
  if (piece == 0 || usableCores() == 1 || !trial.isDue()) return 0;
  const uint64_t start = steadyNanoseconds();
  for (uint64_t done = 0; done < groups;) {
    const uint64_t first = std::exchange(done, std::min(groups, done + piece));
    task(first, done);
    if (trial.keepsAhead(done * groupItems, steadyNanoseconds() - start)) continue;
    trial.recordLoss();
    return done;
  }
  trial.recordWin();
  return groups;
}

}  // namespace

void NativeStream::run(const Entry& entry, const Grid& launched, ByteView kernarg) {
  const auto& native = static_cast<const NativeEntry&>(entry);
  const Grid grid = asSeenBy(native.variants[0], launched);
  const bool goesOverAll = native.variants[0].laneAxis != 0;
  uint64_t first = goesOverAll ? 0 : grid.firstGroup;
  uint64_t groups = goesOverAll ? grid.groupCount() : std::min(grid.groupCount() - first, grid.mostGroups);
  const uint64_t groupItems = grid.groupItems();
  const bool racing = !native.race.isOver();
  std::atomic<uint64_t> pieces = 0;
  const auto task = [&](uint64_t begin, uint64_t end) {
    const size_t variant = native.race.variantFor(racing ? pieces++ : 0);
    const uint64_t start = racing ? threadNanoseconds() : 0;
    runGroups(native.variants[variant], grid, kernarg, first + begin, first + end);
    if (racing) native.race.record(variant, (end - begin) * groupItems, threadNanoseconds() - start);
  };

  const bool mayContend = !racing && native.variants[0].mayContend;
  if (mayContend) {
    const uint64_t done = runAloneWhileFaster(native.solo, groups, groupItems, task);
    first += done;
    groups -= done;
  }
  if (groups == 1) {
    task(0, 1);
  } else if (groups > 1) {
    const uint64_t groupPicoseconds = native.picosecondsPerItem.load(std::memory_order_relaxed) * groupItems;
    const uint64_t grain = alignUp(groupPicoseconds ? divideUp(kLeastSharedPicoseconds, groupPicoseconds) : 1,
                                   std::clamp<uint64_t>(groups / usableCores(), 1, groupsPerGang(native, grid)));
    const uint64_t threads = std::min<uint64_t>(usableCores(), divideUp(groups, grain));
    const uint64_t start = steadyNanoseconds();
    parallelFor(groups, grain, task);
    const uint64_t nanoseconds = steadyNanoseconds() - start;
    if (mayContend) native.solo.recordShared(groups * groupItems, nanoseconds);
    native.picosecondsPerItem.store(divideUp(nanoseconds * 1000 * threads, groups * groupItems),
                                    std::memory_order_relaxed);
  }
  if (racing) native.race.endLaunch();
}

}  // namespace moorea::device
