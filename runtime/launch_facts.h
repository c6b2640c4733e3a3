// The bridge between launches and the Specialization that describes some of them.
#pragma once

#include "device/abi/compiler_protocol.h"
#include "runtime/packed_launch.h"

namespace moorea::runtime {

/// Whether a buffer or a global id is too large for code that was not made for that.
bool isLarge(const PackedLaunch& launch);

/// All that is worth knowing of this one launch.
Specialization factsOf(const KernelInfo& kernel, const PackedLaunch& launch);

/// Whether code that assumes `known` is right for the launch, given that it is for launches as large. Allocates
/// nothing.
bool holdsFor(const Specialization& known, const KernelInfo& kernel, const PackedLaunch& launch);

/// Forgets what is not true of `other` too. Both have the same group size and largeness.
void keepCommonFacts(Specialization& known, const Specialization& other, const KernelInfo& kernel);

}  // namespace moorea::runtime
