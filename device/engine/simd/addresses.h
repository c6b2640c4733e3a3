// Finds the shape of a wave's addresses, checks their bounds together, and guesses which come next.
#pragma once

#include "device/engine/simd/vectors.h"

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

constexpr u32 kSignBias = 0x8000'0000;
constexpr u32 kCacheLineBytes = 64;
constexpr i64 kStreamAhead = 2048;

/// Lane l's address is base + (index[l] << shift). A signed index is one that `bias` makes unsigned.
struct Addresses {
  Address base;
  const u32* index;
  u32 shift;
  u32 bias;

  MOOREA_INLINE Address origin() const { return base - (u64{bias} << shift); }
  MOOREA_INLINE Address of(unsigned lane) const { return origin() + (u64{index[lane] ^ bias} << shift); }
};

MOOREA_INLINE std::byte* pointerTo(Address address) { return reinterpret_cast<std::byte*>(address); }

/// The lanes for which `holds` is true, given each chunk of a row and its number.
template <class Holds>
MOOREA_INLINE u64 lanesWhere(const u32* row, Holds holds) {
  u64 lanes = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    lanes |= u64{bitsOf(holds(loadChunk(row, chunk), chunk))} << chunk * kChunkLanes;
  }
  return lanes;
}

/// Whether each lane is `stride` more than the one before it, within each run of `Chunks` chunks.
template <unsigned Chunks>
MOOREA_INLINE bool risesEvenly(const u32* row, u32 stride) {
  const U32 rise = laneNumbers() * stride;
  U32 differences = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    const u32 first = row[chunk / Chunks * Chunks * kChunkLanes];
    differences |= (loadChunk(row, chunk) - rise) ^ (first + chunk % Chunks * kChunkLanes * stride);
  }
  return bitsOf(differences != 0) == 0;
}

/// Where each chunk's first lane points.
struct Starts {
  std::byte* of[kChunks];
};

MOOREA_INLINE Starts adjoiningFrom(std::byte* first, u32 bytes) {
  Starts starts;
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) starts.of[chunk] = first + chunk * kChunkLanes * bytes;
  return starts;
}

/// In each run of `Chunks` chunks, the starts are `step` bytes apart. False unless `bytes` of each run are in the
/// region.
template <unsigned Chunks>
MOOREA_INLINE bool findStarts(Addresses addresses, Region region, u32 step, u32 bytes, Starts& starts) {
#pragma unroll
  for (unsigned first = 0; first < kChunks; first += Chunks) {
    const Address start = addresses.of(first * kChunkLanes);
    const bool indexWraps = (addresses.index[first * kChunkLanes] ^ addresses.bias) > ~bytes;
    if (indexWraps || !region.holds(start, bytes)) [[unlikely]]
      return false;
    for (unsigned chunk = 0; chunk < Chunks; ++chunk) starts.of[first + chunk] = pointerTo(start) + chunk * step;
  }
  return true;
}

// The processor looks ahead by a few operations only, and so would wait for each of a wave's cache misses in turn.

template <u32 Bytes>
MOOREA_INLINE void prefetch(Address first) {
#pragma unroll
  for (u32 line = 0; line < Bytes; line += kCacheLineBytes) __builtin_prefetch(pointerTo(first + line));
}

/// A wave that covers several rows is guessed to move as it did from the last group to this one.
template <u32 ChunkBytes>
MOOREA_INLINE void prefetchRows(Wave& wave, Site& site, const Starts& starts) {
  constexpr u64 kGroupsAhead = 4;
  const auto first = reinterpret_cast<Address>(starts.of[0]);
  Address& previous = site.previous[wave.firstItem / kWidth % kRememberedWaves];
  const u64 ahead = kGroupsAhead * (first - previous);
  previous = first;
#pragma unroll
  for (std::byte* start : starts.of) prefetch<ChunkBytes>(reinterpret_cast<Address>(start) + ahead);
}

/// Byte offsets of all lanes from one host address. An inactive lane has an active one's.
struct Offsets {
  alignas(64) u32 of[kWidth];
  std::byte* base;
};

/// False if an active lane's bytes are outside the region, or over a gigabyte from the first's.
[[gnu::noinline]] inline bool findOffsets(const Addresses& addresses, Region region, u32 bytes, u64 active,
                                          Offsets& offsets) {
  constexpr u64 kReach = u64{1} << 30;
  const unsigned first = __builtin_ctzll(active);
  const Address start = addresses.of(first);
  if (!region.holds(start, bytes)) return false;
  const auto steps = [&](u64 room, u32 limit) -> u32 {
    return __builtin_elementwise_min(__builtin_elementwise_min(room, kReach) >> addresses.shift, u64{limit});
  };
  const u32 unbiased = addresses.index[first] ^ addresses.bias;
  const u32 below = steps(start - region.begin, unbiased);
  const u32 span = below + steps(region.end - bytes - start, ~unbiased);
  const u32 lowest = addresses.index[first] - below;
  offsets.base = pointerTo(start - (below << addresses.shift));
  return lanesWhere(addresses.index, [&](U32 index, unsigned chunk) {
           const U32 distance = select(maskOfChunk(active, chunk), index - lowest, below);
           storeChunk(offsets.of, chunk, distance << addresses.shift);
           return distance > span;
         }) == 0;
}

/// Lanes that are spread over a few kilobytes, as in an array of structures, are guessed to be followed by the next
/// wave's. Each place is asked for once, however often a loop goes over it.
[[gnu::noinline]] inline void prefetchBeyond(Site& site, const Offsets& offsets) {
  constexpr u32 kWidestSpread = 16384;
  const u32 spread = offsets.of[kWidth - 1] - offsets.of[0];
  if (spread > kWidestSpread) return;
  const Address last = reinterpret_cast<Address>(offsets.base) + offsets.of[kWidth - 1];
  const Address end = last + spread + kStreamAhead;
  Address& done = site.previous[0];
  if (done < last || done > end + kWidestSpread) done = last;
  for (; done < end; done += kCacheLineBytes) __builtin_prefetch(pointerTo(done));
}

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
