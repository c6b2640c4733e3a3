// Vectors of as many lanes as the processor takes at once: a chunk of a wave.
//
// This folder is compiled once for each SIMD level and width of wave. All of it lives in a namespace of that build's
// own, and it calls only such outside code as is never inlined or always inlined: otherwise the linker could give one
// build another's.
#pragma once

#include <type_traits>
#include <utility>

#include "device/engine/run/wave.h"

#define MOOREA_INLINE [[gnu::always_inline]] inline

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

constexpr int kLevel = MOOREA_SIMD_LEVEL;
constexpr unsigned kChunkLanes = kLevel == 2 ? 16 : 8;
/// A wave of 32 uses the first half of each row.
constexpr unsigned kWidth = MOOREA_WAVE_WIDTH;
constexpr unsigned kChunks = kWidth / kChunkLanes;

/// A bit for each lane of a wave.
using LaneBits = std::conditional_t<kWidth == 64, u64, u32>;
constexpr LaneBits kWholeWave = ~LaneBits{0};

MOOREA_INLINE u64 activeLanes(Wave& wave, const Op* op) { return wave.get<LaneBits>(op->lanes); }

template <class T, unsigned Count = kChunkLanes>
using Vector = T __attribute__((ext_vector_type(Count)));

using U32 = Vector<u32>;
using I32 = Vector<i32>;
using U64 = Vector<u64>;
using I64 = Vector<i64>;
using F32 = Vector<float>;
using F64 = Vector<double>;
using Mask = Vector<bool>;
using MaskBits = std::conditional_t<kChunkLanes == 16, u16, u8>;
constexpr MaskBits kWholeChunk = static_cast<MaskBits>(~0U);

template <class V>
using ElementOf = std::remove_cvref_t<decltype(V()[0])>;

/// The same bits as another type.
template <class To, class From>
MOOREA_INLINE To as(From value) {
  return __builtin_bit_cast(To, value);
}

/// The same values as another type.
template <class To, class From>
MOOREA_INLINE To convert(From value) {
  return __builtin_convertvector(value, To);
}

/// `condition` is a Mask or what a comparison gives.
template <class V, class Condition>
MOOREA_INLINE V select(Condition condition, V whenTrue, std::type_identity_t<V> whenFalse) {
  return convert<Mask>(condition) ? whenTrue : whenFalse;
}

template <class Condition>
MOOREA_INLINE MaskBits bitsOf(Condition condition) {
  return as<MaskBits>(convert<Mask>(condition));
}

MOOREA_INLINE MaskBits bitsOfChunk(u64 lanes, unsigned chunk) { return lanes >> chunk * kChunkLanes; }
MOOREA_INLINE Mask maskOfChunk(u64 lanes, unsigned chunk) { return as<Mask>(bitsOfChunk(lanes, chunk)); }

MOOREA_INLINE U32 loadChunk(const u32* row, unsigned chunk) { return loadAs<U32>(row + chunk * kChunkLanes); }
MOOREA_INLINE void storeChunk(u32* row, unsigned chunk, U32 value) { storeAs(row + chunk * kChunkLanes, value); }

/// Picks elements of `a` followed by `b`: element i of the result is number Pick(i).
template <unsigned Count, auto Pick, class V>
MOOREA_INLINE auto shuffle(V a, V b) {
  return [&]<size_t... Index>(std::index_sequence<Index...>) __attribute__((always_inline)) {
    return __builtin_shufflevector(a, b, Pick(Index)...);
  }(std::make_index_sequence<Count>());
}

MOOREA_INLINE U32 laneNumbers() {
  return []<u32... Index>(std::integer_sequence<u32, Index...>) {
    return U32{Index...};
  }(std::make_integer_sequence<u32, kChunkLanes>());
}

/// A value as registers hold it: one row for each word.
template <unsigned Count>
struct Words {
  U32 word[Count];
};

/// A 64-bit integer as its two rows. Adding and shifting it so is cheaper than joining the halves.
struct Wide {
  U32 low;
  U32 high;
};

template <class V>
MOOREA_INLINE V join(U32 low, U32 high) {
  return as<V>(shuffle<2 * kChunkLanes, [](size_t i) { return i / 2 + i % 2 * kChunkLanes; }>(low, high));
}

template <class V>
MOOREA_INLINE Wide split(V value) {
  const auto words = as<Vector<u32, 2 * kChunkLanes>>(value);
  return {shuffle<kChunkLanes, [](size_t i) { return 2 * i; }>(words, words),
          shuffle<kChunkLanes, [](size_t i) { return 2 * i + 1; }>(words, words)};
}

template <class V>
MOOREA_INLINE V min(V a, std::type_identity_t<V> b) {
  return __builtin_elementwise_min(a, b);
}

template <class V>
MOOREA_INLINE V max(V a, std::type_identity_t<V> b) {
  return __builtin_elementwise_max(a, b);
}

template <class V>
MOOREA_INLINE V clamp(V value, std::type_identity_t<V> low, std::type_identity_t<V> high) {
  return min(max(value, low), high);
}

template <class V>
MOOREA_INLINE V abs(V value) {
  return __builtin_elementwise_abs(value);
}

/// Applies a scalar function, for what is too rare to deserve vector code.
template <class Result, class Function, class... Sources>
MOOREA_INLINE Result laneByLane(Function function, Sources... sources) {
  ElementOf<Result> results[kChunkLanes];
#pragma nounroll
  for (unsigned lane = 0; lane < kChunkLanes; ++lane) results[lane] = function(sources[lane]...);
  return loadAs<Result>(results);
}

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
