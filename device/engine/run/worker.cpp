// A wave runs until it ends, reaches a barrier or uses up its turn, so one that spins lets its group go on.
// A worker normally holds one group. While that polls global memory, more are admitted beside it, as a card would
// have them resident: groups that wait for each other then make progress.
#include "device/engine/run/worker.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "device/host/threads.h"

namespace moorea::engine {
namespace {

constexpr i32 kBranchesPerTurn = 1 << 14;
constexpr size_t kMostResidentGroups = 256;
constexpr size_t kMostResidentPrivateBytes = size_t{1} << 30;
/// A worker that has grown beyond these gives its memory back after the launch.
constexpr size_t kSlotsKept = kMostWaves;
constexpr size_t kScratchBytesKept = size_t{1} << 20;
/// Hardware hands out local memory in blocks of this size.
constexpr u32 kLocalGranule = 512;

void reserve(device::HostMemory& memory, size_t bytes) {
  if (memory.size() < bytes) memory = device::HostMemory(bytes);
}

}  // namespace

// These are written for every wave. Small blocks from the heap would share cache lines with another worker's.
Worker::Worker() {
  freeGroups_.reserve(kMostResidentGroups);
  resident_.reserve(kMostResidentGroups);
  freeSlots_.reserve(kMostResidentGroups);
  sites_.reserve(kMostResidentGroups);
}

void Worker::run(Launch& launch) {
  launch_ = &launch;
  claimed_ = {};
  sites_.assign(launch.kernel.program.accessSites, {launch.arguments});
  const device::KernelFloatMode restoredAtEnd;
  launch.kernel.descriptor.mode().apply(Precision::Single);
  try {
    runGroups();
  } catch (...) {
    launch.failed = true;
    forgetLaunch();
    throw;
  }
  forgetLaunch();
}

void Worker::forgetLaunch() {
  mappings_.clear();
  if (!launch_->failed && slots_.size() <= kSlotsKept && launch_->kernel.privateBytes * kLanes <= kScratchBytesKept)
    return;
  resident_.clear();
  freeGroups_.clear();
  groups_.clear();
  freeSlots_.clear();
  slots_.clear();
}

void Worker::runGroups() {
  while (!launch_->failed.load(std::memory_order_relaxed) && (!resident_.empty() || admitGroup())) {
    bool allWait = true;
    for (size_t i = 0; i < resident_.size();) {
      const Turn turn = takeTurn(*resident_[i]);
      allWait &= turn == Turn::Waiting;
      if (turn == Turn::Finished) {
        if (launch_->observer) launch_->observer->groupEnded(*resident_[i]);
        freeGroups_.push_back(resident_[i]);
        resident_.erase(resident_.begin() + i);
      } else {
        ++i;
      }
    }
    const size_t privateBytes = slots_.size() * launch_->kernel.privateBytes * kLanes;
    if (allWait && resident_.size() < kMostResidentGroups && privateBytes < kMostResidentPrivateBytes) admitGroup();
  }
}

bool Worker::admitGroup() {
  if (claimed_.begin == claimed_.end) claimed_ = launch_->claim();
  if (claimed_.begin == claimed_.end) return false;
  if (freeGroups_.empty()) freeGroups_.push_back(&groups_.emplace_back());
  Group& group = *resident_.emplace_back(freeGroups_.back());
  freeGroups_.pop_back();

  static_cast<GroupPlace&>(group) = launch_->placeOf(claimed_.begin++);
  group.items = group.size[0] * group.size[1] * group.size[2];
  group.waveCount = (group.items + launch_->kernel.waveWidth - 1) >> std::countr_zero(launch_->kernel.waveWidth);
  group.wavesStarted = 0;
  reserve(group.local, alignUp(launch_->grid.localBytes + 1, kLocalGranule));
  return true;
}

Worker::Turn Worker::takeTurn(Group& group) {
  const Kernel& kernel = launch_->kernel;
  for (;;) {
    Turn turn = Turn::Finished;
    bool atBarrier = false;
    for (u32 i = 0; i < group.waveCount; ++i) {
      WaveSlot*& slot = group.waves[i];
      if (i == group.wavesStarted) {
        slot = startWave(group);
        ++group.wavesStarted;
      }
      if (!slot) continue;
      Wave& wave = slot->wave();
      if (wave.state == Wave::State::Running) {
        if (kernel.program.switchesFloatMode) FloatMode{wave.mode}.apply(Precision::Single);
        kernel.rows->resume(wave);
      }
      if (wave.state == Wave::State::Finished) {
        freeSlots_.push_back(std::exchange(slot, nullptr));
      } else if (wave.state == Wave::State::AtBarrier) {
        atBarrier = true;
      } else {
        turn = std::max(turn, std::exchange(wave.waiting, false) ? Turn::Waiting : Turn::Busy);
        wave.budget = kBranchesPerTurn;
      }
    }
    if (turn != Turn::Finished || !atBarrier) return turn;
    for (WaveSlot* slot : std::span(group.waves).first(group.waveCount)) {
      if (slot) slot->wave().state = Wave::State::Running;
    }
  }
}

WaveSlot& Worker::takeSlot() {
  if (freeSlots_.empty()) freeSlots_.push_back(&slots_.emplace_back());
  WaveSlot& slot = *freeSlots_.back();
  freeSlots_.pop_back();
  const Kernel& kernel = launch_->kernel;
  if (slot.kernelSerial == kernel.serial) return slot;

  const Program& program = kernel.program;
  reserve(slot.state, program.waveBytes());
  reserve(slot.scratch, size_t{kernel.privateBytes} * kLanes);
  // Lanes that nothing has written yet are computed on too, and leftover denormals would be slow.
  std::memset(slot.state.data(), 0, program.constantsOffset);
  Wave& wave = slot.wave();
  std::ranges::copy(program.constants, wave.row(program.constantsOffset));
  wave.scratch = slot.scratch.data();
  wave.privateBytes = kernel.privateBytes;
  wave.vectorRegisters = program.vectorRegisters;
  wave.width = kernel.waveWidth;
  wave.worker = this;
  slot.kernelSerial = kernel.serial;
  return slot;
}

WaveSlot* Worker::startWave(const Group& group) {
  WaveSlot& slot = takeSlot();
  Wave& wave = slot.wave();
  const KernelDescriptor& descriptor = launch_->kernel.descriptor;
  storeAs(wave.scalars, launch_->userRegisters);
  u32* next = wave.scalars + descriptor.userRegisterCount();
  for (unsigned d = 0; d < group.id.size(); ++d) {
    if (descriptor.wantsGroupId(d)) *next++ = group.id[d];
  }
  if (descriptor.wantsGroupInfo())
    *next++ = u32{group.wavesStarted == 0} << 31 | group.wavesStarted << 6 | group.waveCount;
  *next = 0;  // The wave's offset into private memory.

  wave.firstItem = group.wavesStarted * launch_->kernel.waveWidth;
  wave.set(scalarOffset(code::kExec), group.lanesOf(group.wavesStarted, launch_->kernel.waveWidth));
  wave.resumeAt = launch_->kernel.program.ops.data();
  wave.budget = kBranchesPerTurn;
  wave.state = Wave::State::Running;
  wave.waiting = false;
  wave.mode = descriptor.mode().bits;
  const auto local = reinterpret_cast<Address>(group.local.data());
  wave.local = {local, local + alignUp(launch_->grid.localBytes, kLocalGranule)};
  wave.localIds = localIds(group) + 3 * kLanes * group.wavesStarted;
  wave.sites = sites_.data();
  wave.group = &group;
  return &slot;
}

const u32* Worker::localIds(const Group& group) {
  const u32 width = launch_->kernel.waveWidth;
  if (tabulatedSize_ == group.size && tabulatedWidth_ == width) return localIds_.data();
  tabulatedSize_ = group.size;
  tabulatedWidth_ = width;
  std::array<u32, 3> id{};
  for (u32 item = 0; item < group.waveCount * width; ++item) {
    for (unsigned d = 0; d < id.size(); ++d) localIds_[(item / width * 3 + d) * kLanes + item % width] = id[d];
    for (unsigned d = 0; d < id.size() && ++id[d] == group.size[d]; ++d) id[d] = 0;
  }
  return localIds_.data();
}

Region Worker::regionAt(Address address) {
  if (launch_->arguments.holds(address, 1)) return launch_->arguments;
  const auto next =
      std::ranges::upper_bound(mappings_, address, {}, [](const auto& known) { return known.region.end; });
  if (next != mappings_.end() && next->region.holds(address, 1)) return next->region;
  AddressSpace::Mapping mapping = launch_->memory.find(address);
  return mapping.region.holds(address, 1) ? mappings_.insert(next, std::move(mapping))->region : Region();
}

}  // namespace moorea::engine
