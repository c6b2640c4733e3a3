// The instructions that hardware only approximates. These are as accurate as the manual promises, but their last bit
// need not be a card's. Like a card's, the 32-bit ones take and give no denormals.
#include "device/engine/simd/floats.h"

namespace moorea::engine {
namespace {

constexpr double kPi = 3.14159265358979323846;
constexpr double kLn2 = 0.69314718055994530942;

/// Sums `Terms` powers of x by Horner's rule.
template <int Terms, auto Coefficient, class V>
MOOREA_INLINE V series(V x) {
  return [&]<int... Index>(std::integer_sequence<int, Index...>) __attribute__((always_inline)) {
    constexpr ElementOf<V> kCoefficients[] = {static_cast<ElementOf<V>>(Coefficient(Terms - 1 - Index))...};
    V sum = kCoefficients[0];
    for (int i = 1; i < Terms; ++i) sum = fma(sum, x, kCoefficients[i]);
    return sum;
  }(std::make_integer_sequence<int, Terms>());
}

constexpr double taylorTerm(double rate, int power) {
  return power == 0 ? 1 : taylorTerm(rate, power - 1) * rate / power;
}

MOOREA_INLINE F32 exp2(F32 x) {
  const F32 bounded = select(x > 200, F32(200), select(x < -200, F32(-200), x));
  const F32 whole = nearestInteger(bounded);
  const F32 power = series<8, [](int n) { return taylorTerm(kLn2, n); }>(bounded - whole);
  // Adding this leaves a small whole number in the low bits, and is defined for NaN too.
  return flush(scaleByPowerOfTwo(power, as<I32>(whole + 0x1.8p23F) << 16 >> 16));
}

/// ln(1 + f) is an odd series in s = f / (2 + f). It is summed as f plus a small rest, whose errors then matter little.
MOOREA_INLINE F32 log2(F32 x) {
  x = flush(x);
  const I32 exponent = as<I32>(rawBits(x) - rawBits(F32(0.70710678F))) >> 23;
  const F32 f = as<F32>(as<I32>(x) - (exponent << 23)) - 1;
  const F32 s = f / (2 + f);
  const F32 halfSquare = 0.5F * f * f;
  const F32 tail = series<4, [](int n) { return 2.0 / (2 * n + 3); }>(s * s);
  const F32 rest = fma(s, fma(s * s, tail, halfSquare), -halfSquare);
  constexpr float kScale = 1 / kLn2;
  constexpr float kScaleError = 1 / kLn2 - kScale;
  const F32 result = fma(f, kScale, fma(rest, kScale, f * kScaleError)) + convert<F32>(exponent);
  const F32 special = select(x == 0, F32(-__builtin_inff()), select(x < 0, F32(-__builtin_nanf("")), x + x));
  return select((x > 0) & (x < __builtin_inff()), result, special);
}

/// The argument is in revolutions, and at most a quarter in size.
MOOREA_INLINE F32 smallSine(F32 turns) {
  const F64 x = convert<F64>(turns);
  return convert<F32>(x * series<7, [](int n) { return (n % 2 ? -1 : 1) * taylorTerm(2 * kPi, 2 * n + 1); }>(x * x));
}

MOOREA_INLINE F32 sine(F32 turns) {
  const F32 reduced = select(turns == 0, turns, turns - nearestInteger(turns));
  return smallSine(select(abs(reduced) > 0.25F, copySign(F32(0.5F), reduced) - reduced, reduced));
}

MOOREA_INLINE F32 cosine(F32 turns) { return smallSine(0.25F - abs(turns - nearestInteger(turns))); }

/// A piece of 2/pi, 53 bits long, for reducing the argument of a double's sine.
double twoOverPiSegment(double argument, u32 segment) {
  static constexpr u64 kTwoOverPi[] = {0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
                                       0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
                                       0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
                                       0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
                                       0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};
  const auto word = [](size_t index) { return index < sizeof kTwoOverPi / sizeof(u64) ? kTwoOverPi[index] : 0; };
  const i32 exponent = as<u64>(argument) >> 52 & 0x7ff;
  const i32 shift = 53 * (segment & 31) + (exponent > 1077 ? exponent - 1077 : 0);
  const __uint128_t window = __uint128_t{word(shift / 64)} << 64 | word(shift / 64 + 1);
  const u64 bits = window << shift % 64 >> 75;
  return __builtin_ldexp(static_cast<double>(bits), (exponent >= 1968 ? 128 : 0) - 53 - shift);
}

constexpr auto kReciprocal = [](auto a) { return 1 / a; };
constexpr auto kSquareRoot = [](auto a) { return __builtin_elementwise_sqrt(a); };
constexpr auto kReciprocalRoot = [](auto a) { return 1 / __builtin_elementwise_sqrt(a); };
constexpr auto kExp2 = [](F32 a) { return exp2(a); };
constexpr auto kLog2 = [](F32 a) { return log2(a); };
constexpr auto kSine = [](F32 a) { return sine(a); };
constexpr auto kCosine = [](F32 a) { return cosine(a); };

constexpr auto kReciprocal32 = [](F32 a) { return flush(kReciprocal(flush(a))); };
constexpr auto kSquareRoot32 = [](F32 a) { return kSquareRoot(flush(a)); };
constexpr auto kReciprocalRoot32 = [](F32 a) { return kReciprocalRoot(flush(a)); };

// The idioms of translate/idioms.cpp. A mantissa is never denormal, and neither is its reciprocal.

constexpr auto kDivide = [](auto a, auto b) { return a / b; };

constexpr auto kDivideByParts = [](F32 a, F32 b) {
  const Decomposed<F32> above = decompose(a);
  const Decomposed<F32> below = decompose(b);
  return scaleByPowerOfTwo(above.mantissa * kReciprocal(below.mantissa), above.exponent - below.exponent);
};

constexpr auto kReciprocalByParts = [](F32 a) {
  const Decomposed<F32> below = decompose(a);
  return scaleByPowerOfTwo(kReciprocal(below.mantissa), -below.exponent);
};

constexpr auto kRefinedRoot = [](F64 a) {
  const F64 estimate = kReciprocalRoot(a);
  const F64 error = fma(-(estimate * 0.5), a * estimate, 0.5);
  const F64 halfInverse = fma(estimate * 0.5, error, estimate * 0.5);
  F64 root = fma(a * estimate, error, a * estimate);
  for (int i = 0; i < 2; ++i) root = fma(fma(-root, root, a), halfInverse, root);
  return root;
};

template <auto Function, i32 Before, i32 After>
constexpr auto kScaledWhenSmall = [](F32 a, F32 limit) {
  const I32 small = a < limit;
  return scaleByPowerOfTwo(Function(scaleByPowerOfTwo(a, small & Before)), small & After);
};

constexpr Row kRows[] = {
    frequent<F32(F32, F32)>("divide_f32", kDivide),
    frequent<F64(F64, F64)>("divide_f64", kDivide),
    frequent<F32(F32, F32)>("divide_by_parts", kDivideByParts),
    common<F32(F32)>("reciprocal_by_parts", kReciprocalByParts),
    common<F64(F64)>("refined_root", kRefinedRoot),
    frequent<F32(F32, F32)>("scaled_root", (kScaledWhenSmall<kSquareRoot32, 32, -16>)),
    frequent<F32(F32, F32)>("scaled_reciprocal_root", (kScaledWhenSmall<kReciprocalRoot32, 24, 12>)),
    common<F32(F32)>("v_rcp_f32", kReciprocal32),
    common<F32(F32)>("v_sqrt_f32", kSquareRoot32),
    common<F32(F32)>("v_rsq_f32", kReciprocalRoot32),
    common<F32(F32)>("v_exp_f32", kExp2),
    common<F32(F32)>("v_log_f32", kLog2),
    rare<F32(F32)>("v_sin_f32", kSine),
    rare<F32(F32)>("v_cos_f32", kCosine),

    rare<F64(F64)>("v_rcp_f64", kReciprocal),
    rare<F64(F64)>("v_sqrt_f64", kSquareRoot),
    rare<F64(F64)>("v_rsq_f64", kReciprocalRoot),
    rare<F64(F64, U32)>("v_trig_preop_f64", [](F64 a, U32 n) { return laneByLane<F64>(twoOverPiSegment, a, n); }),

    rare<F16(F16)>("v_rcp_f16", kReciprocal),
    rare<F16(F16)>("v_sqrt_f16", kSquareRoot),
    rare<F16(F16)>("v_rsq_f16", kReciprocalRoot),
    rare<F16(F16)>("v_exp_f16", kExp2),
    rare<F16(F16)>("v_log_f16", kLog2),
    rare<F16(F16)>("v_sin_f16", kSine),
    rare<F16(F16)>("v_cos_f16", kCosine),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::transcendentals() {
  return kRows;
}

}  // namespace moorea::engine
