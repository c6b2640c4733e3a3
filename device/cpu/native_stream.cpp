#include "device/cpu/native_stream.h"

#include <algorithm>
#include <ctime>
#include <utility>

#include "device/cpu/group_runner.h"
#include "device/cpu/native_module.h"
#include "device/host/machine.h"
#include "device/host/thread_pool.h"
#include "device/host/threads.h"

namespace moorea::device {
namespace {

// Less work than this is done sooner than it is handed to another core.
constexpr uint64_t kLeastSharedPicoseconds = 4'000'000;
constexpr uint64_t kSoloPiecesPerCore = 4;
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

// Lets the variants take turns until the race is over. Returns how many of the groups they have run.
uint64_t runTrials(const NativeEntry& entry, const Grid& grid, ByteView kernarg, std::atomic<uint64_t>& turns,
                   uint64_t begin, uint64_t end) {
  uint64_t next = begin;
  while (next < end && !entry.race.isOver()) {
    const uint64_t groups = std::min(
        end - next, alignUp(divideUp(entry.race.itemsPerTurn(), grid.groupItems()), groupsPerGang(entry, grid)));
    const size_t variant = entry.race.variantFor(turns++);
    const uint64_t start = threadNanoseconds();
    const uint64_t run = runGroups(entry.variants[variant], grid, kernarg, next, next + groups);
    if (run > 0) entry.race.record(variant, run * grid.groupItems(), threadNanoseconds() - start);
    next += groups;
  }
  return next - begin;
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
    if (racing) begin += runTrials(native, grid, kernarg, pieces, first + begin, first + end);
    if (begin < end) runGroups(native.variants[native.race.variantFor(0)], grid, kernarg, first + begin, first + end);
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
