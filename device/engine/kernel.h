#pragma once

#include <mutex>
#include <set>

#include "device/device.h"
#include "device/engine/translate/program.h"

namespace moorea::engine {

/// What a card starts a kernel from, as LLVM's AMDGPUUsage lays it out.
struct KernelDescriptor {
  /// The registers that hardware can set for a wave, in their order. Each is a bit of `properties`.
  enum UserRegisters : u8 {
    kPrivateDescriptor,
    kDispatchPacket,
    kQueue,
    kKernarg,
    kDispatchId,
    kFlatScratch,
    kPrivateSize,
  };

  u32 localBytes;
  u32 privateBytes;
  u32 kernargBytes;
  u32 reserved0;
  i64 entryOffset;
  u32 reserved1[6];
  u32 resources1;
  u32 resources2;
  u16 properties;
  u16 reserved2[3];

  u32 waveWidth(Generation generation) const {
    return generation == Generation::Gfx10 && bit(properties, 10) ? 32 : 64;
  }
  u32 vectorRegisters(u32 waveWidth) const { return std::min(256 / waveWidth * (field(resources1, 5, 0) + 1), 256U); }
  FloatMode mode() const { return {field(resources1, 19, 12) | bit(resources1, 21) << 8U | bit(resources1, 23) << 9U}; }
  u32 userRegisterCount() const { return field(resources2, 5, 1); }
  bool wantsGroupId(unsigned dimension) const { return bit(resources2, 7 + dimension); }
  bool wantsGroupInfo() const { return bit(resources2, 10); }
  u32 idDimensions() const { return std::min(field(resources2, 12, 11), 2U) + 1; }
  bool hasDynamicStack() const { return bit(properties, 11); }
};
static_assert(sizeof(KernelDescriptor) == 64);

struct Kernel : device::Entry {
  /// Throws CL_INVALID_BINARY if the descriptor at `offset` makes no sense.
  Kernel(const Code& code, u64 offset, const ProgramInfo& programInfo, const KernelInfo& info);

  const RowTable* rows = nullptr;
  const ProgramInfo& programInfo;
  const KernelInfo& info;
  Observer observer = chosenObserver();
  u32 waveWidth = kLanes;
  u64 serial;  ///< No other kernel of this process has the same.
  Address descriptorAddress;
  KernelDescriptor descriptor{};
  u32 privateBytes = 0;  ///< Per work-item, with room for a stack of unknown depth.
  Program program;

  mutable std::mutex findingsMutex;
  mutable std::set<std::string> findings;  ///< What the checker has reported, in any launch.
};

}  // namespace moorea::engine
