// Operations that know which lane is which, or which register.
#include "device/engine/simd/lanewise.h"

namespace moorea::engine {
namespace {

/// Gives the active lanes of the result what `compute` makes for each chunk.
template <class Compute>
MOOREA_INLINE void fill(Wave& wave, const Op* op, u32 rowOffset, Compute compute) {
  Words<1> results[kChunks];
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) results[chunk] = {compute(chunk)};
  writeResult<kChunks>(wave.row(rowOffset), results, activeLanes(wave, op));
}

MOOREA_INLINE void copyRow(Wave& wave, const Op* op, u32 to, const u32* from) {
  fill(wave, op, to, [&](unsigned chunk) { return loadChunk(from, chunk); });
}

MOOREA_INLINE U32 lanesOfChunk(unsigned chunk) { return laneNumbers() + chunk * kChunkLanes; }

MOOREA_HANDLER loadLocalId(Wave& wave, const Op* op) {
  copyRow(wave, op, op->dst, wave.localIds + op->immediate * kLanes);
  MOOREA_CONTINUE();
}

/// Counts the bits of one half of a mask that belong to lower lanes.
template <i32 FirstLane>
MOOREA_HANDLER countLowerLanes(Wave& wave, const Op* op) {
  fill(wave, op, op->dst, [&](unsigned chunk) {
    const I32 count = as<I32>(lanesOfChunk(chunk)) - FirstLane;
    const U32 lower = select(count > 31, U32(~0U), (U32(1) << as<U32>(clamp(count, 0, 31))) - 1);
    return __builtin_elementwise_popcount(loadChunk(wave.row(op->src[0]), chunk) & lower) +
           loadChunk(wave.row(op->src[1]), chunk);
  });
  MOOREA_CONTINUE();
}

MOOREA_HANDLER readFirstLane(Wave& wave, const Op* op) {
  wave.set(op->dst, wave.row(op->src[0])[__builtin_ctzg(activeLanes(wave, op), 0)]);
  MOOREA_CONTINUE();
}

MOOREA_HANDLER readLane(Wave& wave, const Op* op) {
  wave.set(op->dst, wave.row(op->src[0])[wave.get<u32>(op->src[1]) % kWidth]);
  MOOREA_CONTINUE();
}

MOOREA_HANDLER writeLane(Wave& wave, const Op* op) {
  wave.row(op->dst)[wave.get<u32>(op->src[1]) % kWidth] = wave.get<u32>(op->src[0]);
  MOOREA_CONTINUE();
}

/// Each lane reads the lane that `sourceOf` names, or zero if that one is missing or inactive. Returns which found one.
template <class SourceOf>
MOOREA_INLINE u64 pull(Wave& wave, const Op* op, const u32* values, bool readsInactive, SourceOf sourceOf) {
  const u64 active = activeLanes(wave, op);
  u32 pulled[kWidth];
  u64 found = 0;
  for (unsigned lane = 0; lane < kWidth; ++lane) {
    const unsigned source = sourceOf(lane);
    const bool isThere = source < kWidth && (readsInactive || bit(active, source));
    pulled[lane] = isThere ? values[source] : 0;
    found |= u64{isThere} << lane;
  }
  copyRow(wave, op, op->dst, pulled);
  return found & active;
}

MOOREA_HANDLER pullByPattern(Wave& wave, const Op* op) {
  const auto* pattern = reinterpret_cast<const u8*>(wave.at(op->src[1]));
  wave.set<LaneBits>(op->flag,
                     pull(wave, op, wave.row(op->src[0]), op->immediate, [&](unsigned lane) { return pattern[lane]; }));
  MOOREA_CONTINUE();
}

/// Four bits for each lane of a row of 16 choose from that row, or from its neighbour.
template <unsigned OtherRow>
MOOREA_HANDLER pullBySelectors(Wave& wave, const Op* op) {
  const u64 selectors = inAperture(wave.get<u32>(op->src[2]), wave.get<u32>(op->src[1]));
  wave.set<LaneBits>(op->flag, pull(wave, op, wave.row(op->src[0]), op->immediate, [&](unsigned lane) {
                       return ((lane & ~15U) ^ OtherRow) | (selectors >> lane % 16 * 4 & 15);
                     }));
  MOOREA_CONTINUE();
}

MOOREA_INLINE unsigned addressedLane(Wave& wave, const Op* op, unsigned lane) {
  return (wave.row(op->src[0])[lane] + op->immediate) / sizeof(u32) % kWidth;
}

MOOREA_HANDLER pullByAddress(Wave& wave, const Op* op) {
  pull(wave, op, wave.row(op->src[1]), false, [&](unsigned lane) { return addressedLane(wave, op, lane); });
  MOOREA_CONTINUE();
}

MOOREA_HANDLER pushByAddress(Wave& wave, const Op* op) {
  {
    u32 pushed[kWidth] = {};
    for (const unsigned lane : EachLane{activeLanes(wave, op)}) {
      pushed[addressedLane(wave, op, lane)] = wave.row(op->src[1])[lane];
    }
    copyRow(wave, op, op->dst, pushed);
  }
  MOOREA_CONTINUE();
}

/// The register some places after `operand`, or v0 if the wave has none there.
MOOREA_INLINE u32 indexedRow(Wave& wave, u32 operand, u32 index) {
  const u64 offset = operand + u64{index} * kRowBytes;
  return offset < sizeof(Wave) + wave.vectorRegisters * kRowBytes ? offset : sizeof(Wave);
}

MOOREA_HANDLER readIndexed(Wave& wave, const Op* op) {
  copyRow(wave, op, op->dst, wave.row(indexedRow(wave, op->src[0], wave.get<u32>(op->src[1]) & op->immediate)));
  MOOREA_CONTINUE();
}

MOOREA_HANDLER writeIndexed(Wave& wave, const Op* op) {
  const u32 index = wave.get<u32>(op->src[1]) & op->immediate;
  const u32 row = indexedRow(wave, op->dst, index);
  if (row == op->dst + u64{index} * kRowBytes) copyRow(wave, op, row, wave.row(op->src[0]));
  MOOREA_CONTINUE();
}

/// All sources are words, and those in `vectors` are vector registers.
template <Handler Run>
consteval Row special(std::string_view name, unsigned sources, u8 vectors, unsigned traits, Type flag = Type::None) {
  return {.name = name,
          .result = Type::B32,
          .flag = flag,
          .sources = {sources > 0 ? Type::B32 : Type::None, sources > 1 ? Type::B32 : Type::None},
          .traits = static_cast<u16>(traits),
          .vectorSources = vectors,
          .handlers = kHandlers<Run>};
}

constexpr Row kRows[] = {
    special<loadLocalId>("local_id", 0, 0, kUsesLanes),
    special<countLowerLanes<0>>("v_mbcnt_lo_u32_b32", 2, 0b11, kUsesLanes),
    special<countLowerLanes<32>>("v_mbcnt_hi_u32_b32", 2, 0b11, kUsesLanes),
    special<readFirstLane>("v_readfirstlane_b32", 1, 0b01, kUsesLanes | kCrossesLanes),
    special<readLane>("v_readlane_b32", 2, 0b01, kCrossesLanes),
    special<writeLane>("v_writelane_b32", 2, 0b00, kCrossesLanes | kKeepsResult),
    special<pullByPattern>("pull_by_pattern", 2, 0b01, kUsesLanes | kCrossesLanes, Type::Mask),
    special<pullBySelectors<0>>("v_permlane16_b32", 2, 0b01, kUsesLanes | kCrossesLanes, Type::Mask),
    special<pullBySelectors<16>>("v_permlanex16_b32", 2, 0b01, kUsesLanes | kCrossesLanes, Type::Mask),
    special<pullByAddress>("ds_bpermute_b32", 2, 0b11, kUsesLanes | kCrossesLanes),
    special<pushByAddress>("ds_permute_b32", 2, 0b11, kUsesLanes | kCrossesLanes),
    special<readIndexed>("read_indexed", 2, 0b01, kUsesLanes | kIndexed),
    special<writeIndexed>("write_indexed", 2, 0b01, kUsesLanes | kIndexed | kKeepsResult | kHasEffect),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::crossLane() {
  return kRows;
}

template <>
void SimdRows<kLevel, kWidth>::resume(Wave& wave) {
  wave.resumeAt->run(wave, wave.resumeAt);
#if MOOREA_SIMD_LEVEL != 0
  // Handlers leave the wide registers as they are, which would slow the narrow code that follows.
  __builtin_ia32_vzeroupper();
#endif
}

}  // namespace moorea::engine
