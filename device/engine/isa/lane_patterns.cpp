#include "device/engine/isa/lane_patterns.h"

namespace moorea::engine {
namespace {

constexpr u32 kNoLane = 64;

u32 withinQuad(u32 control, u32 lane) { return (lane & ~3U) | (control >> 2 * (lane & 3) & 3); }

u32 dppSource(u32 control, u32 lane) {
  if (control & Dpp::kWithinEight) return (lane & ~7U) | (control >> 3 * (lane & 7) & 7);
  if (control < 0x100) return withinQuad(control, lane);
  const u32 row = lane & ~15U;
  const u32 column = lane & 15;
  const u32 count = control & 15;
  switch (control & ~15U) {
    case 0x100: return column + count < 16 ? lane + count : kNoLane;
    case 0x110: return column >= count ? lane - count : kNoLane;
    case 0x120: return row | ((column - count) & 15);
    case 0x150: return row | count;
    case 0x160: return lane ^ count;
    default: break;
  }
  switch (control) {
    case 0x130: return lane + 1;
    case 0x134: return (lane + 1) & 63;
    case 0x138: return lane > 0 ? lane - 1 : kNoLane;
    case 0x13c: return (lane - 1) & 63;
    case 0x140: return lane ^ 15;
    case 0x141: return lane ^ 7;
    case 0x142: return row > 0 ? row - 1 : kNoLane;
    case 0x143: return lane >= 32 ? 31 : kNoLane;
    default: return kNoLane;
  }
}

u32 swizzleSource(u32 control, u32 lane) {
  const u32 half = lane & 32;
  const u32 mask = field(control, 4, 0);
  if (control >= 0xe000) {
    const u32 reversed = __builtin_bitreverse32(lane) >> 27 >> __builtin_popcount(mask);
    return half | reversed | (lane & mask);
  }
  if (control >= 0xc000) {
    const u32 count = field(control, 9, 5);
    const u32 rotated = bit(control, 10) ? lane - count : lane + count;
    return half | (lane & mask) | (rotated & ~mask & 31);
  }
  if (control >= 0x8000) return withinQuad(control, lane);
  return half | (((lane & mask) | field(control, 9, 5)) ^ field(control, 14, 10));
}

LanePattern tabulate(u32 (*source)(u32, u32), u32 control) {
  LanePattern pattern;
  for (u32 lane = 0; lane < pattern.size(); ++lane) pattern[lane] = source(control, lane);
  return pattern;
}

}  // namespace

LanePattern dppPattern(u32 control) { return tabulate(dppSource, control); }
LanePattern swizzlePattern(u32 control) { return tabulate(swizzleSource, control); }

u64 enabledLanes(const Dpp& dpp) {
  u64 lanes = 0;
  for (u32 lane = 0; lane < 64; ++lane)
    lanes |= u64{bit(dpp.enabledRows, lane / 16) && bit(dpp.enabledBanks, lane / 4 % 4)} << lane;
  return lanes;
}

}  // namespace moorea::engine
