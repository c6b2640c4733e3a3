// The steps of correctly rounded division. v_div_scale moves extreme operands to where Newton's iteration works,
// v_div_fmas undoes that with the last rounding, and v_div_fixup supplies the special cases.
#pragma once

#include "device/engine/simd/floats.h"

namespace moorea::engine {
inline namespace MOOREA_SIMD_BUILD {

template <class V>
constexpr i32 kDivisionScale = std::is_same_v<V, F32> ? 64 : 128;

/// `value` is the denominator or the numerator. The flag says that the quotient will come out scaled.
template <class V>
[[gnu::noinline]] Flagged<V> scaleExtremeOperands(V value, V denominator, V numerator) {
  using E = EncodingOf<V>;
  const auto when = [](auto condition) { return convert<Mask>(condition); };
  const Decomposed<V> below = decompose(denominator);
  const Decomposed<V> above = decompose(numerator);
  const I32 quotientExponent =
      above.exponent - below.exponent - select(abs(above.mantissa) < abs(below.mantissa), I32(1), 0);

  const Mask hugeQuotient = when(biasedExponent(numerator) - biasedExponent(denominator) >= 3 * (E::kBias + 1) / 4);
  const Mask tinyDenominator = when(biasedExponent(denominator) == 0) & ~hugeQuotient;
  const Mask hugeDenominator = when(abs(denominator) > powerOfTwo<V>(E::kBias - 1));
  const Mask tinyQuotient = when(quotientExponent <= -E::kBias) & isFinite(numerator) & isFinite(denominator);
  const Mask tinyNumerator =
      when(biasedExponent(numerator) <= i32{E::kFractionBits} + (std::is_same_v<V, F64> ? 1 : 0));
  const Mask isDenominator = when(value == denominator);

  constexpr i32 kUp = kDivisionScale<V>;
  I32 scale = select(tinyNumerator, I32(kUp), 0);
  scale = select(tinyQuotient, select(isDenominator, I32(0), kUp), scale);
  scale = select(hugeDenominator, select(tinyQuotient & ~isDenominator, I32(0), -kUp), scale);
  scale = select(tinyDenominator, I32(kUp), scale);
  scale = select(hugeQuotient, select(isDenominator, I32(kUp), 0), scale);
  const Mask hasZero = when(denominator == 0) | when(numerator == 0);
  return {select(hasZero, V(__builtin_nanf("")), scaleByPowerOfTwo(value, scale)),
          (hugeQuotient | (tinyQuotient & ~tinyDenominator)) & ~hasZero};
}

template <class V>
MOOREA_INLINE Flagged<V> divideScale(V value, V denominator, V numerator) {
  const auto moderate = [](V x) { return (abs(x) > 0x1p-47F) & (abs(x) < 0x1p47F); };
  if (bitsOf(moderate(denominator) & moderate(numerator)) == kWholeChunk) return {value, false};
  return scaleExtremeOperands(value, denominator, numerator);
}

template <class V>
MOOREA_INLINE V divideFmas(V a, V b, V c, Mask scaled) {
  if (bitsOf(scaled) == 0) return fma(a, b, c);
  // The product is exact in the wider type, and a denormal result is rounded once.
  using Wider = std::conditional_t<std::is_same_v<V, F32>, double, __float128>;
  const V factor = powerOfTwo<V>(select(abs(c) >= 2, I32(kDivisionScale<V>), -kDivisionScale<V>));
  const V rescaled =
      laneByLane<V>([](Wider x, Wider y, Wider z, Wider by) { return (x * y + z) * by; }, a, b, c, factor);
  return select(scaled, rescaled, fma(a, b, c));
}

template <class V>
MOOREA_INLINE V divideFixup(V quotient, V denominator, V numerator) {
  using E = EncodingOf<V>;
  const V infinity = __builtin_inff();
  const V below = abs(denominator);
  const V above = abs(numerator);
  const I32 distance = biasedExponent(numerator) - biasedExponent(denominator);
  V result = select(isFinite(quotient), abs(quotient), infinity);
  result = select(distance < -E::kBias - i32{E::kFractionBits}, V(0), result);
  result = select((below == infinity) | (above == 0), V(0), result);
  result = select((below == 0) | (above == infinity), infinity, result);
  result = as<V>(rawBits(result) | ((rawBits(denominator) ^ rawBits(numerator)) & E::kSign));
  result = select((below == above) & ((below == 0) | (below == infinity)), V(-__builtin_nanf("")), result);
  return select(isNan(numerator), quieted(numerator), select(isNan(denominator), quieted(denominator), result));
}

}  // namespace MOOREA_SIMD_BUILD
}  // namespace moorea::engine
