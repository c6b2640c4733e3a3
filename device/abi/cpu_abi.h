// How the driver calls native kernels. Stored program binaries depend on this.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moorea {

/// A table of up to so many bytes is read whole, which is fastest if it lies within one page. Buffers and constant
/// arrays are aligned to make that likely.
constexpr uint64_t kCpuLargestTable = 1024;

/// Runs `groupCount` work-groups that follow one another in x, the first of which has the id `firstGroup[0..2]`.
///
/// `local` is the group's local memory, and `workspace` holds what is too large for the stack or must outlive a
/// barrier. Both are the calling thread's own, and aligned to kCpuMemoryAlignment.
using CpuKernelFunction = void (*)(const std::byte* kernarg, const uint32_t* firstGroup, uint32_t groupCount,
                                   std::byte* local, std::byte* workspace);

/// Opens the symbol of each program-scope variable.
constexpr const char* kCpuVariablePrefix = "variable.";

constexpr size_t kCpuMemoryAlignment = 128;
/// Applications size their local arrays by this, so it is no more than cards with 32 KiB have.
constexpr uint32_t kCpuMaxGroupSize = 1024;
/// Code that is not specialised for large launches takes buffer sizes and global ids to be below this.
constexpr uint32_t kCpuSmallLimit = (1U << 31) - (1U << 24);

/// What Specialization::arguments holds for a buffer that the caches cannot keep from one launch to the next.
constexpr std::byte kCpuExceedsCaches{63};

/// KernelInfo::symbol names an array of these: variants of one kernel that differ only in speed.
struct CpuKernelDescriptor {
  CpuKernelFunction run;
  /// A gang is the work-items that run at once: a block of this width and height.
  uint32_t gangWidth;
  uint32_t gangHeight;
  uint64_t sharedBytes;  ///< The workspace has this, and `gangBytes` for each gang of the group.
  uint64_t gangBytes;
  uint32_t flushesDenormals;
  uint16_t mergesGroups;  ///< A gang may span the groups of one call.
  uint8_t mayContend;     ///< Its items update global memory by atomics.
  uint8_t laneAxis;       ///< Changes places with x, here and in `run`. The same in all variants.
};

}  // namespace moorea
