// Floating-point functions on a chunk, with the hardware's behaviour at the edges. V is F32 or F64.
#pragma once

#include "device/engine/simd/lanewise.h"

#if MOOREA_SIMD_LEVEL == 2
#include <immintrin.h>
#endif

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

/// The encoding of a floating-point type.
template <class Unsigned, unsigned FractionBits, unsigned ExponentBits>
struct Encoding {
  using Word = Unsigned;
  using Bits = Vector<Word>;
  static constexpr unsigned kFractionBits = FractionBits;
  static constexpr i32 kBias = (1 << (ExponentBits - 1)) - 1;
  static constexpr Word kSign = Word{1} << (FractionBits + ExponentBits);
  static constexpr Word kSmallestNormal = Word{1} << FractionBits;
  static constexpr Word kInfinity = kSign - kSmallestNormal;
  static constexpr Word kQuiet = kSmallestNormal >> 1;
};

using HalfEncoding = Encoding<u32, 10, 5>;
template <class V>
using EncodingOf = std::conditional_t<std::is_same_v<V, F32>, Encoding<u32, 23, 8>, Encoding<u64, 52, 11>>;

template <class V>
MOOREA_INLINE auto rawBits(V value) {
  return as<typename EncodingOf<V>::Bits>(value);
}

/// The exponent field.
template <class V>
MOOREA_INLINE I32 biasedExponent(V value) {
  return convert<I32>(rawBits(abs(value)) >> EncodingOf<V>::kFractionBits);
}

/// The exponent must be that of a normal number.
template <class V>
MOOREA_INLINE V powerOfTwo(I32 exponent) {
  using E = EncodingOf<V>;
  return as<V>(convert<typename E::Bits>(exponent + E::kBias) << E::kFractionBits);
}

template <class V>
MOOREA_INLINE V fma(V a, std::type_identity_t<V> b, std::type_identity_t<V> c) {
  return __builtin_elementwise_fma(a, b, c);
}

template <class V>
MOOREA_INLINE V copySign(V magnitude, V sign) {
  return __builtin_elementwise_copysign(magnitude, sign);
}

template <class V>
MOOREA_INLINE V nearestInteger(V value) {
  return __builtin_elementwise_roundeven(value);
}

template <class V>
MOOREA_INLINE Mask isNan(V value) {
  return convert<Mask>(value != value);  // NOLINT(misc-redundant-expression)
}

template <class V>
MOOREA_INLINE Mask isFinite(V value) {
  return convert<Mask>(abs(value) < __builtin_inff());
}

template <class V>
MOOREA_INLINE V quieted(V nan) {
  return as<V>(rawBits(nan) | EncodingOf<V>::kQuiet);
}

/// Some instructions know no denormals, whatever the mode.
MOOREA_INLINE F32 flush(F32 value) {
  using E = EncodingOf<F32>;
  return as<F32>(select((rawBits(value) & E::kInfinity) == 0, rawBits(value) & E::kSign, rawBits(value)));
}

#if MOOREA_SIMD_LEVEL == 2

/// Applies an intrinsic to the two registers that a chunk of doubles takes.
template <class Function, class... Sources>
MOOREA_INLINE F64 inHalves(Function function, Sources... sources) {
  const Vector<double, 8> low = function(sources.lo...);
  const Vector<double, 8> high = function(sources.hi...);
  return shuffle<16, [](size_t i) { return i; }>(low, high);
}

template <class V>
MOOREA_INLINE V scaleByPowerOfTwo(V value, I32 exponent) {
  if constexpr (std::is_same_v<V, F32>) {
    return _mm512_scalef_ps(value, convert<F32>(exponent));
  } else {
    return inHalves([](auto a, auto b) { return _mm512_scalef_pd(a, b); }, value, convert<F64>(exponent));
  }
}

template <bool Greater, class V>
MOOREA_INLINE V extreme(V a, V b) {
  constexpr int kWithOwnSign = 4 | Greater;
  if constexpr (std::is_same_v<V, F32>) {
    return _mm512_range_ps(a, b, kWithOwnSign);
  } else {
    return inHalves([](auto x, auto y) { return _mm512_range_pd(x, y, kWithOwnSign); }, a, b);
  }
}

#else

/// Two steps are exact, or else the result is zero or infinite anyway; so only the third rounds.
template <class V>
MOOREA_INLINE V scaleByPowerOfTwo(V value, I32 exponent) {
  using E = EncodingOf<V>;
  constexpr i32 kLargestStep = E::kBias;
  constexpr i32 kSmallestStep = 2 - E::kBias + i32{E::kFractionBits};
  for (int i = 0; i < 2; ++i) {
    const I32 step =
        select(exponent > E::kBias, I32(kLargestStep), select(exponent <= -E::kBias, I32(kSmallestStep), 0));
    value *= powerOfTwo<V>(step);
    exponent -= step;
  }
  return value * powerOfTwo<V>(clamp(exponent, 1 - E::kBias, E::kBias));
}

template <bool Greater, class V>
MOOREA_INLINE V extreme(V a, V b) {
  const auto signals = [](V x) { return isNan(x) & convert<Mask>((rawBits(x) & EncodingOf<V>::kQuiet) == 0); };
  const V equal = as<V>(Greater ? rawBits(a) & rawBits(b) : rawBits(a) | rawBits(b));
  // Multiplying flushes a denormal where the mode says so.
  V one = 1;
  asm("" : "+m"(one));
  const V ordered = select(a == b, equal, select(convert<Mask>(Greater ? a > b : a < b) | isNan(b), a, b)) * one;
  return select(signals(a), quieted(a), select(signals(b), quieted(b), ordered));
}

#endif

/// As in IEEE 754-2008: a quiet NaN loses, a signalling one wins, and -0 is less than +0.
template <class V>
MOOREA_INLINE V floatMin(V a, V b) {
  return extreme<false>(a, b);
}

template <class V>
MOOREA_INLINE V floatMax(V a, V b) {
  return extreme<true>(a, b);
}

template <class V>
struct Decomposed {
  V mantissa;  ///< In [0.5, 1), or the value itself if it is zero or not finite.
  I32 exponent;
};

template <class V>
MOOREA_INLINE Decomposed<V> decompose(V value) {
  using E = EncodingOf<V>;
  const Mask ordinary = isFinite(value) & convert<Mask>(value != 0);
#if MOOREA_SIMD_LEVEL == 2
  if constexpr (std::is_same_v<V, F32>) {
    return {select(ordinary, F32(_mm512_getmant_ps(value, _MM_MANT_NORM_p5_1, _MM_MANT_SIGN_src)), value),
            select(ordinary, convert<I32>(F32(_mm512_getexp_ps(value))) + 1, 0)};
  }
#endif
  const I32 shift = select(biasedExponent(value) == 0, I32(64), 0);
  const V normal = value * powerOfTwo<V>(shift);
  const V mantissa = as<V>((rawBits(normal) & ~E::kInfinity) | rawBits(V(0.5)));
  return {select(ordinary, mantissa, value), select(ordinary, biasedExponent(normal) - (E::kBias - 1) - shift, 0)};
}

/// Truncates and saturates. NaN gives 0.
template <class To, class V>
MOOREA_INLINE To toInteger(V value) {
  constexpr bool kSigned = std::is_same_v<To, I32>;
  constexpr ElementOf<V> kLeast = kSigned ? -0x1p31 : 0;
  constexpr ElementOf<V> kBeyond = kSigned ? 0x1p31 : 0x1p32;
  const To inRange = select(value > kLeast, convert<To>(value), kSigned ? INT32_MIN : 0);
  return select(value >= kBeyond, To(kSigned ? INT32_MAX : UINT32_MAX), select(isNan(value), To(0), inRange));
}

/// NaN gives 0.
template <class V>
MOOREA_INLINE V clampToUnit(V value) {
  return select(value > 0, select(value < 1, value, 1), 0);
}

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
