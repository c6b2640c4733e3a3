// Which lane each lane reads, in the instructions that spell that out in their encoding.
#pragma once

#include <array>

#include "device/engine/integers.h"

namespace moorea::engine {

/// A byte per lane. Values of 64 and more name no lane.
using LanePattern = std::array<u8, 64>;

LanePattern dppPattern(u32 control);
LanePattern swizzlePattern(u32 control);

/// The lanes that the row and bank masks in a DPP word let write.
u64 dppEnabledLanes(u32 word);

}  // namespace moorea::engine
