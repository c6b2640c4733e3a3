// Makes a row of a function on one chunk of lanes, adding operands and the mask of active lanes:
//
//   frequent<U32(U32, U32)>("v_add_u32", [](U32 a, U32 b) { return a + b; })
#pragma once

#include "device/engine/rows/row_sets.h"
#include "device/engine/simd/vectors.h"

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

// Sixteen-bit operands. Functions see them widened to 32 bits; a result is narrowed and its high half is zero.
struct U16;
struct I16;
struct F16;
struct HalfBits;

/// A result with a bit per lane beside it, such as a carry.
template <class T>
struct Flagged {
  T value;
  Mask flag;
};

template <class T>
constexpr bool kIsFlagged = false;
template <class T>
constexpr bool kIsFlagged<Flagged<T>> = true;

MOOREA_INLINE F32 fromHalf(U32 bits) { return convert<F32>(as<Vector<_Float16>>(convert<Vector<u16>>(bits))); }
MOOREA_INLINE U32 toHalf(F32 value) { return convert<U32>(as<Vector<u16>>(convert<Vector<_Float16>>(value))); }

/// How an operand type lies in registers.
template <class T>
struct Layout;

template <class V, Type Kind>
struct OneWord {
  static constexpr Type kType = Kind;
  MOOREA_INLINE static V unpack(Words<1> words) { return as<V>(words.word[0]); }
  MOOREA_INLINE static Words<1> pack(V value) { return {as<U32>(value)}; }
};

template <class V, Type Kind>
struct TwoWords {
  static constexpr Type kType = Kind;
  MOOREA_INLINE static V unpack(Words<2> words) { return join<V>(words.word[0], words.word[1]); }
  MOOREA_INLINE static Words<2> pack(V value) {
    const Wide halves = split(value);
    return {halves.low, halves.high};
  }
};

template <class V, Type Kind>
struct HalfWord {
  static constexpr Type kType = Kind;
  MOOREA_INLINE static V unpack(Words<1> words) { return as<V>(words.word[0] << 16) >> 16; }
  MOOREA_INLINE static Words<1> pack(V value) { return {as<U32>(value) & 0xffff}; }
};

// clang-format off
template <> struct Layout<U32> : OneWord<U32, Type::B32> {};
template <> struct Layout<I32> : OneWord<I32, Type::B32> {};
template <> struct Layout<F32> : OneWord<F32, Type::F32> {};
template <> struct Layout<U64> : TwoWords<U64, Type::B64> {};
template <> struct Layout<I64> : TwoWords<I64, Type::I64> {};
template <> struct Layout<F64> : TwoWords<F64, Type::F64> {};
template <> struct Layout<U16> : HalfWord<U32, Type::B16> {};
template <> struct Layout<I16> : HalfWord<I32, Type::B16> {};
template <> struct Layout<HalfBits> : HalfWord<U32, Type::F16> {};
template <> struct Layout<Mask> { static constexpr Type kType = Type::Mask; };
template <class T> struct Layout<Flagged<T>> : Layout<T> {};
// clang-format on

template <>
struct Layout<F16> {
  static constexpr Type kType = Type::F16;
  MOOREA_INLINE static F32 unpack(Words<1> words) { return fromHalf(words.word[0]); }
  MOOREA_INLINE static Words<1> pack(F32 value) { return {toHalf(value)}; }
};

template <>
struct Layout<Wide> {
  static constexpr Type kType = Type::B64;
  MOOREA_INLINE static Wide unpack(Words<2> words) { return {words.word[0], words.word[1]}; }
  MOOREA_INLINE static Words<2> pack(Wide value) { return {value.low, value.high}; }
};

template <>
struct Layout<Words<4>> {
  static constexpr Type kType = Type::B128;
  MOOREA_INLINE static Words<4> unpack(Words<4> words) { return words; }
  MOOREA_INLINE static Words<4> pack(Words<4> words) { return words; }
};

template <class T, bool IsScalar>
MOOREA_INLINE auto readSource(const u32* source, unsigned chunk) {
  if constexpr (std::is_same_v<T, Mask>) {
    return as<Mask>(reinterpret_cast<const MaskBits*>(source)[chunk]);
  } else {
    Words<wordsOf(Layout<T>::kType)> words;
    for (unsigned i = 0; U32& word : words.word) {
      word = IsScalar ? U32(source[i]) : loadChunk(source + i * kLanes, chunk);
      ++i;
    }
    return Layout<T>::unpack(words);
  }
}

/// A later load can take its value from a whole store sooner than from the masked one that the compiler would make.
MOOREA_INLINE void mergeChunk(u32* row, unsigned chunk, U32 value, u64 active) {
  const U32 old = *reinterpret_cast<const volatile U32*>(row + chunk * kChunkLanes);
  storeChunk(row, chunk, select(maskOfChunk(active, chunk), value, old));
}

/// Writes a result to the active lanes of its registers.
template <unsigned Unroll, unsigned Count>
MOOREA_INLINE void writeResult(u32* rows, Words<Count> (&results)[kChunks], u64 active) {
  if (active == kWholeWave) [[likely]] {
#pragma unroll Unroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      for (unsigned i = 0; i < Count; ++i) storeChunk(rows + i * kLanes, chunk, results[chunk].word[i]);
    }
    return;
  }
#pragma unroll Unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    for (unsigned i = 0; i < Count; ++i) mergeChunk(rows + i * kLanes, chunk, results[chunk].word[i], active);
  }
}

/// How much code a row is worth.
enum class Use : u8 {
  Rare,      ///< A loop over the chunks.
  Common,    ///< Unrolled.
  Frequent,  ///< Unrolled, in a version for each mix of scalar and vector sources.
};

template <class Signature, class Function, Use Often>
struct Lanewise;

template <class Result, class... Sources, class Function, Use Often>
struct Lanewise<Result(Sources...), Function, Often> {
  static constexpr bool kOnlyFlag = std::is_same_v<Result, Mask>;
  static constexpr bool kHasFlag = kOnlyFlag || kIsFlagged<Result>;
  static constexpr unsigned kUnroll = Often == Use::Rare || kLevel == 0 ? 1 : kChunks;
  /// A mask is always the last source.
  static constexpr unsigned kValueSources = (0 + ... + !std::is_same_v<Sources, Mask>);
  static constexpr bool kFlexible = Often == Use::Frequent && (kLevel != 0 || kValueSources == 1);

  template <unsigned Scalars, size_t... Index>
  MOOREA_INLINE static void apply(Wave& wave, const Op* op, std::index_sequence<Index...>) {
    const u32* const sources[] = {wave.row(op->src[Index])...};
    const u64 active = activeLanes(wave, op);
    Words<wordsOf(Layout<Result>::kType)> results[kChunks];
    u64 flags = 0;
#pragma unroll kUnroll
    for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
      decltype(Function()(readSource<Sources, false>(nullptr, 0)...)) result;
      [[clang::always_inline]] result = Function()(readSource<Sources, bit(Scalars, Index)>(sources[Index], chunk)...);
      if constexpr (kOnlyFlag) {
        flags |= u64{bitsOf(result)} << chunk * kChunkLanes;
      } else if constexpr (kHasFlag) {
        flags |= u64{bitsOf(result.flag)} << chunk * kChunkLanes;
        results[chunk] = Layout<Result>::pack(result.value);
      } else {
        results[chunk] = Layout<Result>::pack(result);
      }
    }
    if constexpr (kHasFlag) wave.set<LaneBits>(op->flag, flags & active);
    if constexpr (!kOnlyFlag) writeResult<kUnroll>(wave.row(op->dst), results, active);
  }

  template <unsigned Scalars>
  static MOOREA_HANDLER run(Wave& wave, const Op* op) {
    apply<Scalars>(wave, op, std::index_sequence_for<Sources...>());
    MOOREA_CONTINUE();
  }

  template <unsigned... Scalars>
  static constexpr std::span<const Handler> handlers(std::integer_sequence<unsigned, Scalars...>) {
    return kHandlers<run<Scalars>...>;
  }

  static constexpr Row row(std::string_view name) {
    constexpr u8 kValues = (1 << kValueSources) - 1;
    constexpr unsigned kVersions = kFlexible ? kValues + 1 : 1;
    return {.name = name,
            .result = kOnlyFlag ? Type::None : Layout<Result>::kType,
            .flag = kHasFlag ? Type::Mask : Type::None,
            .sources = {Layout<Sources>::kType...},
            .traits = kUsesLanes,
            .vectorSources = kFlexible ? u8{0} : kValues,
            .flexibleSources = kFlexible ? kValues : u8{0},
            .handlers = handlers(std::make_integer_sequence<unsigned, kVersions>())};
  }
};

template <class Signature, class Function>
consteval Row rare(std::string_view name, Function) {
  return Lanewise<Signature, Function, Use::Rare>::row(name);
}

template <class Signature, class Function>
consteval Row common(std::string_view name, Function) {
  return Lanewise<Signature, Function, Use::Common>::row(name);
}

template <class Signature, class Function>
consteval Row frequent(std::string_view name, Function) {
  return Lanewise<Signature, Function, Use::Frequent>::row(name);
}

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
