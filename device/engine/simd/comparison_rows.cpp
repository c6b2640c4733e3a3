// Comparisons of lanes. The translator makes the others from these by swapping sources: "gt" is "lt" backwards.
#include "device/engine/simd/floats.h"

namespace moorea::engine {
namespace {

/// Whether a value is of a class in `wanted`: signalling NaN, quiet NaN, then the eight from -infinity to +infinity.
template <class E>
MOOREA_INLINE I32 isOfClass(U32 bits, U32 wanted) {
  const U32 magnitude = bits & (E::kSign - 1);
  U32 rank = select(magnitude == 0, U32(0), 1);
  rank = select(magnitude >= E::kSmallestNormal, U32(2), rank);
  rank = select(magnitude >= E::kInfinity, U32(3), rank);
  const U32 number = select((bits & E::kSign) != 0, 5 - rank, 6 + rank);
  const U32 nan = select((bits & E::kQuiet) != 0, U32(1), 0);
  return (wanted >> select(magnitude > E::kInfinity, nan, number) & 1) != 0;
}

/// The high word tells a double's class, once it shows whether the low one has any bit.
MOOREA_INLINE I32 isDoubleOfClass(F64 value, U32 wanted) {
  const Wide bits = split(value);
  return isOfClass<Encoding<u32, 20, 11>>(bits.high | min(bits.low, 1), wanted);
}

constexpr auto kLess = [](auto a, auto b) { return a < b; };
constexpr auto kLessOrEqual = [](auto a, auto b) { return a <= b; };
constexpr auto kEqual = [](auto a, auto b) { return a == b; };
constexpr auto kNotEqual = [](auto a, auto b) { return a != b; };
constexpr auto kNotLess = [](auto a, auto b) { return ~(a < b); };
constexpr auto kNotLessOrEqual = [](auto a, auto b) { return ~(a <= b); };
constexpr auto kLessOrGreater = [](auto a, auto b) { return (a < b) | (a > b); };
constexpr auto kNotLessOrGreater = [](auto a, auto b) { return ~((a < b) | (a > b)); };
constexpr auto kOrdered = [](auto a, auto b) { return ~(isNan(a) | isNan(b)); };
constexpr auto kUnordered = [](auto a, auto b) { return isNan(a) | isNan(b); };

template <class T>
using Compare = Mask(T, T);

constexpr Row kRows[] = {
    frequent<Compare<F32>>("v_cmp_lt_f32", kLess),
    frequent<Compare<F32>>("v_cmp_le_f32", kLessOrEqual),
    frequent<Compare<F32>>("v_cmp_eq_f32", kEqual),
    frequent<Compare<F32>>("v_cmp_neq_f32", kNotEqual),
    frequent<Compare<F32>>("v_cmp_nlt_f32", kNotLess),
    frequent<Compare<F32>>("v_cmp_nle_f32", kNotLessOrEqual),
    common<Compare<F32>>("v_cmp_lg_f32", kLessOrGreater),
    common<Compare<F32>>("v_cmp_nlg_f32", kNotLessOrGreater),
    common<Compare<F32>>("v_cmp_o_f32", kOrdered),
    common<Compare<F32>>("v_cmp_u_f32", kUnordered),
    frequent<Mask(F32, U32)>("v_cmp_class_f32", [](F32 a, U32 b) { return isOfClass<EncodingOf<F32>>(rawBits(a), b); }),

    common<Compare<F64>>("v_cmp_lt_f64", kLess),
    rare<Compare<F64>>("v_cmp_le_f64", kLessOrEqual),
    rare<Compare<F64>>("v_cmp_eq_f64", kEqual),
    rare<Compare<F64>>("v_cmp_neq_f64", kNotEqual),
    rare<Compare<F64>>("v_cmp_nlt_f64", kNotLess),
    rare<Compare<F64>>("v_cmp_nle_f64", kNotLessOrEqual),
    rare<Compare<F64>>("v_cmp_lg_f64", kLessOrGreater),
    rare<Compare<F64>>("v_cmp_nlg_f64", kNotLessOrGreater),
    rare<Compare<F64>>("v_cmp_o_f64", kOrdered),
    rare<Compare<F64>>("v_cmp_u_f64", kUnordered),
    rare<Mask(F64, U32)>("v_cmp_class_f64", [](F64 a, U32 b) { return isDoubleOfClass(a, b); }),

    rare<Compare<F16>>("v_cmp_lt_f16", kLess),
    rare<Compare<F16>>("v_cmp_le_f16", kLessOrEqual),
    rare<Compare<F16>>("v_cmp_eq_f16", kEqual),
    rare<Compare<F16>>("v_cmp_neq_f16", kNotEqual),
    rare<Compare<F16>>("v_cmp_nlt_f16", kNotLess),
    rare<Compare<F16>>("v_cmp_nle_f16", kNotLessOrEqual),
    rare<Compare<F16>>("v_cmp_lg_f16", kLessOrGreater),
    rare<Compare<F16>>("v_cmp_nlg_f16", kNotLessOrGreater),
    rare<Compare<F16>>("v_cmp_o_f16", kOrdered),
    rare<Compare<F16>>("v_cmp_u_f16", kUnordered),
    rare<Mask(HalfBits, U32)>("v_cmp_class_f16", [](U32 a, U32 b) { return isOfClass<HalfEncoding>(a, b); }),

    frequent<Compare<U32>>("v_cmp_eq_u32", kEqual),
    frequent<Compare<U32>>("v_cmp_ne_u32", kNotEqual),
    frequent<Compare<U32>>("v_cmp_lt_u32", kLess),
    frequent<Compare<U32>>("v_cmp_le_u32", kLessOrEqual),
    frequent<Compare<I32>>("v_cmp_lt_i32", kLess),
    frequent<Compare<I32>>("v_cmp_le_i32", kLessOrEqual),

    common<Compare<U64>>("v_cmp_eq_u64", kEqual),
    common<Compare<U64>>("v_cmp_ne_u64", kNotEqual),
    frequent<Compare<U64>>("v_cmp_lt_u64", kLess),
    common<Compare<U64>>("v_cmp_le_u64", kLessOrEqual),
    common<Compare<I64>>("v_cmp_lt_i64", kLess),
    common<Compare<I64>>("v_cmp_le_i64", kLessOrEqual),

    common<Compare<U16>>("v_cmp_eq_u16", kEqual),
    common<Compare<U16>>("v_cmp_ne_u16", kNotEqual),
    rare<Compare<U16>>("v_cmp_lt_u16", kLess),
    rare<Compare<U16>>("v_cmp_le_u16", kLessOrEqual),
    rare<Compare<I16>>("v_cmp_lt_i16", kLess),
    rare<Compare<I16>>("v_cmp_le_i16", kLessOrEqual),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::comparisons() {
  return kRows;
}

}  // namespace moorea::engine
