// Logarithms and exponentials with extra precision, for the functions that magnify their errors.
#pragma once

#include "frontend/builtins/math/real.h"

// The sum high + low. `low` may be as much as a hundredth of `high`, which saves renormalising.
typedef struct {
  real high;
  real low;
} Pair;

// The product of two such numbers is exact.
HELPER real upperHalfOf(real x) { return fromBits(bitsOf(x) & (Bits)-1 << (FRACTION_BITS + 2) / 2); }

// a b + c without rounding the product, where the two nearly cancel.
HELPER real residual(real a, real b, real c) {
  if (__moorea_fast_fma) return FMA(a, b, c);
  const real aHigh = upperHalfOf(a), aLow = a - aHigh, bHigh = upperHalfOf(b), bLow = b - bHigh;
  return aHigh * bHigh + c + aHigh * bLow + aLow * bHigh + aLow * bLow;
}

HELPER Pair times(real a, real b) { return (Pair){a * b, residual(a, b, -(a * b))}; }

HELPER Pair times(Pair a, real b) {
  const Pair product = times(a.high, b);
  return (Pair){product.high, multiplyAdd(a.low, b, product.low)};
}

// `a` must be zero, or have no smaller exponent than `b`.
HELPER Pair plus(real a, Pair b) {
  const real sum = a + b.high;
  return (Pair){sum, (a - sum + b.high) + b.low};
}

// Only an estimate, whose error the caller corrects.
HELPER real roughReciprocal(real x) {
#if HAS_TRANSCENDENTAL_UNIT
  return __builtin_amdgcn_rcpf(x);
#else
  return 1 / x;
#endif
}

#if BITS == 64
// log2(m) = log2(1 / c) + log2(e) (r - r^2/2 + r^3/3 - ...), where c is a tabled reciprocal and r = m c - 1 is exact.
HELPER Pair tabledLog2Pair(Centered parts) {
  const int part = (bitsOf(parts.significand) - bitsOf(M_SQRT1_2)) >> (FRACTION_BITS - 4) & 15;
  const real r = FMA(parts.significand, kReciprocals[part], -1.0), high = FMA(-r / 2, r, r);
  const real tail = multiplyAdd(r * r * r, POLYNOMIAL(r, kLogShort), FMA(-r / 2, r, r - high));
  Pair series = times((Pair){kLog2E[0], kLog2E[1]}, high);
  series.low += kLog2OfPartsRest[part];
  const Pair sum = plus(parts.exponent + kLog2OfParts[part], series);
  return (Pair){sum.high, multiplyAdd(tail, kLog2E[0], sum.low)};
}
#endif

// log2(1 + f) = 2 log2(e) (s + s^3/3 + s^5/5 + ...), where s = f / (2 + f).
HELPER Pair seriesLog2Pair(Centered parts) {
  const real f = parts.fraction, reciprocal = roughReciprocal(2 + f), s = f * reciprocal;
  const real sError = residual(-s, f, multiplyAdd(s, -2, f)) * reciprocal;
  const real leading = 2 * kLog2E[0], z = s * s;
#if BITS == 32
  const Pair factor = {leading, multiplyAdd(z, POLYNOMIAL(z, kLog2Pair), 2 * kLog2E[1])};
#else
  Pair rest = times((Pair){kTwoThirdsLog2E[0], multiplyAdd(z, POLYNOMIAL(z, kLog2Pair), kTwoThirdsLog2E[1])}, z);
  rest.low += multiplyAdd(times(s, s).low, kTwoThirdsLog2E[0], 2 * kLog2E[1]);
  const Pair factor = plus(leading, rest);
#endif
  Pair series = times(factor, s);
  series.low = multiplyAdd(sError, multiplyAdd(z, leading, leading), series.low);
  return plus(parts.exponent, series);
}

HELPER Pair log2Pair(real x) {
  const Centered parts = centeredForLogarithm(x);
  return WITH_TABLES(tabledLog2Pair(parts), seriesLog2Pair(parts));
}

// factor 2^t. The factor goes in before the scaling, so that a product in range comes out right.
HELPER real exp2Pair(Pair t, real factor) {
  const real limit = 2 * EXPONENT_BIAS - 14;
  const real high = within(t.high, -limit, limit), low = FABS(t.high) < limit ? t.low : 0;
  const Whole n = nearestStep(high + low, 1);
  const real r = high - n.value + low;
#if HAS_TRANSCENDENTAL_UNIT
  return scaled(__builtin_amdgcn_exp2f(r) * factor, n);
#elif BITS == 32
  return scaled(EXPONENTIAL(r, n, kExp2Fine) * factor, n);
#else
  return scaled(EXPONENTIAL(r, n, kExp2) * factor, n);
#endif
}
