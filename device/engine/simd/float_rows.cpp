// Floating-point arithmetic on lanes. Halves are computed as floats, which round twice to the same result.
#include "device/engine/simd/division.h"

namespace moorea::engine {
namespace {

/// The exception to that: the sum is rounded to odd, so that the later rounding to half sees what was lost.
MOOREA_INLINE F32 fmaForHalves(F32 a, F32 b, F32 c) {
  const F32 product = a * b;
  const F32 sum = product + c;
  const F32 partOfC = sum - product;
  const F32 error = (product - (sum - partOfC)) + (c - partOfC);
  const U32 towardZero = select(as<I32>(rawBits(error) ^ rawBits(sum)) < 0, rawBits(sum) - 1, rawBits(sum));
  return select(abs(error) > 0, as<F32>(towardZero | 1), sum);
}

MOOREA_INLINE F32 roundToNormalHalf(F32 value) {
  const F32 rounded = fromHalf(toHalf(value));
  return select(abs(rounded) < 0x1p-14F, copySign(F32(0), rounded), rounded);
}

MOOREA_INLINE F32 madForHalves(F32 a, F32 b, F32 c) {
  return roundToNormalHalf(roundToNormalHalf(roundToNormalHalf(a) * roundToNormalHalf(b)) + roundToNormalHalf(c));
}

/// Zero times anything is zero.
MOOREA_INLINE F32 legacyProduct(F32 a, F32 b) { return select((a == 0) | (b == 0), F32(0), a * b); }

template <class V>
MOOREA_INLINE V fraction(V value, ElementOf<V> largest) {
  const V difference = value - __builtin_elementwise_floor(value);
  return select(difference > largest, V(largest), difference);
}

MOOREA_INLINE F32 median(F32 a, F32 b, F32 c) {
  const F32 least = floatMin(a, b);
  return select(isNan(a) | isNan(b) | isNan(c), floatMin(least, c), floatMax(least, floatMin(floatMax(a, b), c)));
}

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kNegatedProduct = [](auto a, auto b) { return -a * b; };
constexpr auto kFma = [](auto a, auto b, auto c) { return fma(a, b, c); };
constexpr auto kFmaNegatingProduct = [](auto a, auto b, auto c) { return fma(-a, b, c); };
constexpr auto kFmaNegatingAddend = [](auto a, auto b, auto c) { return fma(a, b, -c); };
constexpr auto kMin = [](auto a, auto b) { return floatMin(a, b); };
constexpr auto kMax = [](auto a, auto b) { return floatMax(a, b); };
constexpr auto kMin3 = [](auto a, auto b, auto c) { return floatMin(floatMin(a, b), c); };
constexpr auto kMax3 = [](auto a, auto b, auto c) { return floatMax(floatMax(a, b), c); };
constexpr auto kMedian = [](F32 a, F32 b, F32 c) { return median(a, b, c); };
constexpr auto kTruncate = [](auto a) { return __builtin_elementwise_trunc(a); };
constexpr auto kCeiling = [](auto a) { return __builtin_elementwise_ceil(a); };
constexpr auto kFloor = [](auto a) { return __builtin_elementwise_floor(a); };
constexpr auto kRound = [](auto a) { return nearestInteger(a); };
constexpr auto kScale = [](auto a, I32 exponent) { return scaleByPowerOfTwo(a, exponent); };
constexpr auto kMantissa = [](auto a) { return decompose(a).mantissa; };
constexpr auto kExponent = [](auto a) { return decompose(a).exponent; };
constexpr auto kDivideScale = [](auto... all) { return divideScale(all...); };
constexpr auto kDivideFmas = [](auto... all) { return divideFmas(all...); };
constexpr auto kDivideFixup = [](auto... all) { return divideFixup(all...); };
constexpr auto kClamp = [](auto a) { return clampToUnit(a); };

constexpr Row kRows[] = {
    frequent<F32(F32, F32)>("v_add_f32", kAdd),
    frequent<F32(F32, F32)>("v_sub_f32", kSubtract),
    frequent<F32(F32, F32)>("v_mul_f32", kMultiply),
    frequent<F32(F32, F32)>("nmul_f32", kNegatedProduct),
    frequent<F32(F32, F32, F32)>("v_fma_f32", kFma),
    frequent<F32(F32, F32, F32)>("nfma_f32", kFmaNegatingProduct),
    frequent<F32(F32, F32, F32)>("fms_f32", kFmaNegatingAddend),
    common<F32(F32, F32, F32)>("v_mad_f32",
                               [](F32 a, F32 b, F32 c) { return flush(flush(flush(a) * flush(b)) + flush(c)); }),
    frequent<F32(F32, F32, F32)>("mad_when_flushing", [](F32 a, F32 b, F32 c) { return a * b + c; }),
    rare<F32(F32, F32)>("v_mul_legacy_f32", [](F32 a, F32 b) { return legacyProduct(a, b); }),
    rare<F32(F32, F32, F32)>(
        "v_mad_legacy_f32",
        [](F32 a, F32 b, F32 c) { return flush(flush(legacyProduct(flush(a), flush(b))) + flush(c)); }),
    rare<F32(F32, F32, F32)>("v_fma_legacy_f32",
                             [](F32 a, F32 b, F32 c) { return select((a == 0) | (b == 0), c, fma(a, b, c)); }),
    common<F32(F32, F32)>("v_min_legacy_f32", [](F32 a, F32 b) { return select(a < b, a, b); }),
    common<F32(F32, F32)>("v_max_legacy_f32", [](F32 a, F32 b) { return select(a > b, a, b); }),
    frequent<F32(F32, F32)>("v_min_f32", kMin),
    frequent<F32(F32, F32)>("v_max_f32", kMax),
    rare<F32(F32, F32, F32)>("v_min3_f32", kMin3),
    rare<F32(F32, F32, F32)>("v_max3_f32", kMax3),
    common<F32(F32, F32, F32)>("v_med3_f32", kMedian),
    common<F32(F32)>("v_trunc_f32", kTruncate),
    common<F32(F32)>("v_ceil_f32", kCeiling),
    common<F32(F32)>("v_floor_f32", kFloor),
    common<F32(F32)>("v_rndne_f32", kRound),
    common<F32(F32)>("v_fract_f32", [](F32 a) { return fraction(a, 0x1.fffffep-1F); }),
    common<F32(F32, I32)>("v_ldexp_f32", kScale),
    common<F32(F32)>("v_frexp_mant_f32", kMantissa),
    common<I32(F32)>("v_frexp_exp_i32_f32", kExponent),
    rare<Flagged<F32>(F32, F32, F32)>("v_div_scale_f32", kDivideScale),
    rare<F32(F32, F32, F32, Mask)>("v_div_fmas_f32", kDivideFmas),
    rare<F32(F32, F32, F32)>("v_div_fixup_f32", kDivideFixup),
    common<F32(F32)>("clamp_f32", kClamp),

    frequent<F64(F64, F64)>("v_add_f64", kAdd),
    frequent<F64(F64, F64)>("sub_f64", kSubtract),
    frequent<F64(F64, F64)>("v_mul_f64", kMultiply),
    common<F64(F64, F64)>("nmul_f64", kNegatedProduct),
    frequent<F64(F64, F64, F64)>("v_fma_f64", kFma),
    frequent<F64(F64, F64, F64)>("nfma_f64", kFmaNegatingProduct),
    common<F64(F64, F64, F64)>("fms_f64", kFmaNegatingAddend),
    rare<F64(F64, F64)>("v_min_f64", kMin),
    rare<F64(F64, F64)>("v_max_f64", kMax),
    rare<F64(F64)>("v_trunc_f64", kTruncate),
    rare<F64(F64)>("v_ceil_f64", kCeiling),
    rare<F64(F64)>("v_floor_f64", kFloor),
    rare<F64(F64)>("v_rndne_f64", kRound),
    rare<F64(F64)>("v_fract_f64", [](F64 a) { return fraction(a, 0x1.fffffffffffffp-1); }),
    common<F64(F64, I32)>("v_ldexp_f64", kScale),
    rare<F64(F64)>("v_frexp_mant_f64", kMantissa),
    rare<I32(F64)>("v_frexp_exp_i32_f64", kExponent),
    rare<Flagged<F64>(F64, F64, F64)>("v_div_scale_f64", kDivideScale),
    rare<F64(F64, F64, F64, Mask)>("v_div_fmas_f64", kDivideFmas),
    rare<F64(F64, F64, F64)>("v_div_fixup_f64", kDivideFixup),
    rare<F64(F64)>("clamp_f64", kClamp),

    common<F16(F16, F16)>("v_add_f16", kAdd),
    common<F16(F16, F16)>("v_sub_f16", kSubtract),
    common<F16(F16, F16)>("v_mul_f16", kMultiply),
    rare<F16(F16, F16, F16)>("v_fma_f16", [](auto... all) { return fmaForHalves(all...); }),
    rare<F16(F16, F16, F16)>("v_mad_f16", [](auto... all) { return madForHalves(all...); }),
    rare<F16(F16, F16)>("v_min_f16", kMin),
    rare<F16(F16, F16)>("v_max_f16", kMax),
    rare<F16(F16, F16, F16)>("v_min3_f16", kMin3),
    rare<F16(F16, F16, F16)>("v_max3_f16", kMax3),
    rare<F16(F16, F16, F16)>("v_med3_f16", kMedian),
    rare<F16(F16)>("v_trunc_f16", kTruncate),
    rare<F16(F16)>("v_ceil_f16", kCeiling),
    rare<F16(F16)>("v_floor_f16", kFloor),
    rare<F16(F16)>("v_rndne_f16", kRound),
    rare<F16(F16)>("v_fract_f16", [](F32 a) { return fraction(a, 0x1.ffcp-1F); }),
    rare<F16(F16, I16)>("v_ldexp_f16", kScale),
    rare<F16(F16)>("v_frexp_mant_f16", kMantissa),
    rare<I16(F16)>("v_frexp_exp_i16_f16", kExponent),
    rare<F16(F16, F16, F16)>("v_div_fixup_f16", kDivideFixup),
    rare<F16(F16)>("clamp_f16", kClamp),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::floats() {
  return kRows;
}

}  // namespace moorea::engine
