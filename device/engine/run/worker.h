#pragma once

#include <deque>

#include "device/engine/run/launch.h"

namespace moorea::engine {

/// The memory of one wave. A finished wave hands it to the next, so a kernel without barriers needs only one.
struct alignas(64) WaveSlot {
  device::HostMemory state;
  device::HostMemory scratch;
  u64 kernelSerial = 0;  ///< Whose constants it holds.

  Wave& wave() const { return *reinterpret_cast<Wave*>(state.data()); }
};

struct alignas(64) Group : GroupPlace {
  u32 items = 0;
  u32 waveCount = 0;
  u32 wavesStarted = 0;
  std::array<WaveSlot*, kMostWaves> waves{};  ///< Null once finished.
  device::HostMemory local;

  /// The lanes of a wave that have a work-item.
  u64 lanesOf(u32 wave, u32 waveWidth) const {
    return kAllLanes >> (kLanes - std::min(items - wave * waveWidth, waveWidth));
  }
};

/// Runs work-groups on one thread, and keeps its memory from launch to launch.
class Worker {
 public:
  Worker();

  /// Takes groups until the launch has none left. Throws an Error if one of them faults.
  void run(Launch& launch);

  const Launch& launch() const { return *launch_; }
  /// The allocation that holds an address, or an empty region.
  Region regionAt(Address address);

 private:
  enum class Turn : u8 { Finished, Busy, Waiting };

  void runGroups();
  bool admitGroup();
  Turn takeTurn(Group& group);
  WaveSlot& takeSlot();
  WaveSlot* startWave(const Group& group);
  const u32* localIds(const Group& group);
  void forgetLaunch();

  Launch* launch_ = nullptr;
  Launch::GroupRange claimed_;
  std::deque<Group> groups_;
  std::vector<Group*> freeGroups_;
  std::vector<Group*> resident_;
  std::deque<WaveSlot> slots_;
  std::vector<WaveSlot*> freeSlots_;

  std::vector<Site> sites_;
  std::vector<AddressSpace::Mapping> mappings_;  ///< Those that this launch has touched, in order of address.

  std::array<u32, 3> tabulatedSize_{};
  u32 tabulatedWidth_ = 0;
  alignas(64) std::array<u32, 3 * kMostWaves * kLanes> localIds_{};
};

}  // namespace moorea::engine
