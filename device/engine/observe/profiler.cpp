#include <algorithm>
#include <bit>
#include <map>

#include "device/engine/observe/observers.h"
#include "device/engine/run/launch.h"
#include "device/engine/run/services.h"

namespace moorea::engine {
namespace {

constexpr unsigned kBanks = 32;
constexpr unsigned kCacheLineBytes = 64;

/// The numbers of the distinct units of memory that some lanes of an access touch, in order.
class Footprint {
 public:
  Footprint(Wave& wave, const Op& op, u64 lanes, unsigned unitBytes) {
    for (const unsigned lane : EachLane{lanes}) {
      const Address address = laneAddress(wave, op, lane);
      const Address last = (address + op.access.bytes - 1) / unitBytes;
      for (Address unit = address / unitBytes; unit <= last; ++unit) units_[count_++] = unit;
    }
    std::sort(units_.begin(), units_.begin() + count_);
    count_ = std::unique(units_.begin(), units_.begin() + count_) - units_.begin();
  }

  std::span<const Address> units() const { return {units_.data(), count_}; }

 private:
  std::array<Address, 5 * kLanes> units_;
  size_t count_ = 0;
};

/// Local memory serves half a wave at a time, with one word from each bank in a pass.
u64 bankConflicts(Wave& wave, const Op& op, u64 active) {
  u64 conflicts = 0;
  for (const u64 half : {active & UINT32_MAX, active >> 32 << 32}) {
    const Footprint words(wave, op, half, sizeof(u32));
    std::array<u64, kBanks> perBank{};
    for (const Address word : words.units()) ++perBank[word % kBanks];
    conflicts += std::ranges::max(perBank) - divideUp(words.units().size(), kBanks);
  }
  return conflicts;
}

void countAccess(Wave& wave, const Op& op, LineCounts& counts) {
  const u64 active = wave.get<u64>(op.lanes);
  if (active == 0) return;
  const u32 aperture = laneAddress(wave, op, std::countr_zero(active)) >> 32;
  if (aperture == kPrivateAperture) {
    ++counts.privateAccesses;
  } else if (aperture == kLocalAperture) {
    ++counts.localAccesses;
    counts.bankConflicts += bankConflicts(wave, op, active);
  } else {
    const unsigned unit = std::min<unsigned>(op.access.bytes, sizeof(u32));
    const u64 lines = Footprint(wave, op, active, kCacheLineBytes).units().size();
    ++counts.globalAccesses;
    counts.cacheLines += lines;
    counts.idealCacheLines += divideUp(Footprint(wave, op, active, unit).units().size() * unit, kCacheLineBytes);
  }
}

class Profiler : public LaunchObserver {
 public:
  explicit Profiler(const Launch& launch) : kernel_(launch.kernel), byProbe_(kernel_.program.probes.size()) {}

  u64 observe(Wave& wave, const Probe& probe, const Op& op) override {
    LineCounts*& counts = byProbe_[&probe - kernel_.program.probes.data()];
    if (!counts) {
      const SourceLine place = sourceOf(kernel_, probe);
      counts = &byLine_.try_emplace({place.file, place.line}, LineCounts{place}).first->second;
    }
    switch (probe.event) {
      case Probe::Event::VectorInstruction:
        ++counts->vectorInstructions;
        counts->activeLanes += std::popcount(wave.get<u64>(scalarOffset(code::kExec)));
        [[fallthrough]];
      case Probe::Event::ScalarInstruction: ++counts->instructions; break;
      case Probe::Event::Read:
      case Probe::Event::Write:
      case Probe::Event::Atomic: countAccess(wave, op, *counts); break;
      default: break;
    }
    return 0;
  }

  void groupEnded(const Group&) override { ++groups_; }

  void launchEnded() override {
    Profile profile{.kernel = kernel_.info.name, .groups = groups_, .waveWidth = kernel_.waveWidth};
    for (const auto& entry : byLine_) profile.lines.push_back(entry.second);
    report(profile);
  }

 private:
  const Kernel& kernel_;
  std::vector<LineCounts*> byProbe_;
  std::map<std::pair<std::string_view, u32>, LineCounts> byLine_;
  u64 groups_ = 0;
};

}  // namespace

std::unique_ptr<LaunchObserver> makeProfiler(const Launch& launch) { return std::make_unique<Profiler>(launch); }

}  // namespace moorea::engine
