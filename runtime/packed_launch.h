#pragma once

#include "device/device.h"
#include "runtime/memory.h"

namespace moorea::runtime {

/// A buffer or image that a launch is given. A null buffer has none of these.
struct MemoryArgument {
  Ref<Memory> memory;
  Address address;  ///< Of its bytes on the launch's device.
  uint32_t index;   ///< Among the kernel's arguments.
  Access access;
};

/// All about a launch that is ready to run.
struct PackedLaunch {
  const device::Grid& grid;
  const std::array<uint64_t, 3>& globalOffset;
  ByteView kernarg;
  std::span<const MemoryArgument> memory;
  /// Not 0 if the kernel may reach shared virtual memory through pointers that are not arguments.
  size_t largestSharedSize = 0;
};

}  // namespace moorea::runtime
