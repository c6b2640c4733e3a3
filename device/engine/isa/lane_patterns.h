// Which lane each lane reads, in the instructions that spell that out in their encoding.
#pragma once

#include <array>

#include "device/engine/isa/instruction.h"

namespace moorea::engine {

/// A byte per lane. Values of 64 and more name no lane.
using LanePattern = std::array<u8, 64>;

LanePattern dppPattern(u32 control);
LanePattern swizzlePattern(u32 control);

u64 enabledLanes(const Dpp& dpp);

}  // namespace moorea::engine
