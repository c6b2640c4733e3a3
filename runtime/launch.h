#pragma once

#include "runtime/event.h"
#include "runtime/kernel.h"

namespace moorea::runtime {

/// For the records of one launch's printf calls.
constexpr uint32_t kPrintfBufferBytes = 16 << 20;

/// What a group needs: the kernel's own local memory and the local arguments set so far. Saturates.
uint64_t localBytesNeeded(const Kernel& kernel, const KernelInfo& info);

/// Captures the kernel's arguments as they are now. `grid` has been checked, but for its local memory.
Ref<Command> makeLaunch(Queue& queue, cl_command_type type, const Kernel& kernel, const device::Grid& grid,
                        const std::array<uint64_t, 3>& globalOffset);

}  // namespace moorea::runtime
