// The error and gamma functions.
#include "frontend/builtins/math/pair.h"

// Rounding a^2 would cost up to a^2 ulps.
BUILTIN real erfc(real x) {
  const real a = atMost(FABS(x), BY_PRECISION(10.2f, 27.4));
  const Pair square = times(a, a);
  const real ratio = RATIONAL(a, kErfc);
  const real tail = exp(-square.high) * multiplyAdd(-square.low, ratio, ratio);
  return x < 0 ? 2 - tail : tail;
}

BUILTIN real erf(real x) {
  const real a = FABS(x);
#if BITS == 32
  return COPYSIGN(a > 3.92f ? 1 : atMost(a * RATIONAL(a * a, kErf), 1), x);
#else
  const real bounded = atMost(a, 5.95);
  return COPYSIGN(expm1Scaled(-bounded * RATIONAL(bounded, kErf), 0), x);
#endif
}

// Both gamma functions rest on Lanczos's form a! = slowFactor(a) (w / e)^a, where w = a + GAMMA_SHIFT.
HELPER real slowFactor(real a) {
  const real bounded = atMost(a, 1 / EPSILON);
  return RATIONAL(bounded, kGamma) * SQRT(a + GAMMA_SHIFT);
}

// Gamma(x) is a! / x for x = a, and by reflection -pi / (sinpi(a) a!) for x = -a. This is what is left of its
// reciprocal without (w / e)^a.
HELPER real slowReciprocal(real x) {
  const real factor = slowFactor(FABS(x));
  return x < 0 ? sinpi(x) * (real)M_1_PI * factor : x / factor;
}

HELPER bool isPole(real x) { return x <= 0 && RINT(x) == x; }

BUILTIN real tgamma(real x) {
  const real largest = BY_PRECISION(50.5f, 200.5), a = atMost(FABS(x), largest), w = a + GAMMA_SHIFT;
  const real wError = atLeast(a, GAMMA_SHIFT) - w + atMost(a, GAMMA_SHIFT);
  const Pair log2W = log2Pair(w);
  Pair t = times(plus(log2W.high, (Pair){-kLog2E[0], log2W.low - kLog2E[1]}), a);
  t.low = multiplyAdd(wError * LOG2E, (a + 0.5f) / w, t.low);
  if (x < 0) t = (Pair){-t.high, -t.low};
  const real result = exp2Pair(t, 1 / slowReciprocal(atMost(x, largest)));
  return x < 0 && isPole(x) ? NOT_A_NUMBER : result;
}

BUILTIN real lgamma(real x) {
  // Near its zeros at 1 and 2, the general form would cancel.
  if (x >= 0.5f && x <= 4) return (x - 1) * (x - 2) * RATIONAL(x, kLgamma) + (real)0;
  const real result = multiplyAdd(x, log(FABS(x) + GAMMA_SHIFT) - 1, -log(FABS(slowReciprocal(x))));
  return isPole(x) || x == INF ? INF : result;
}

#define LGAMMA_R(space, ...)                                   \
  BUILTIN real lgamma_r(real x, space int* sign) {             \
    *sign = isPole(x) ? 0 : x < 0 && isOdd(FLOOR(x)) ? -1 : 1; \
    return lgamma(x);                                          \
  }
EACH_WRITABLE_SPACE(LGAMMA_R)
