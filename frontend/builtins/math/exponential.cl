// Exponentials and hyperbolic functions. All split the argument as n ln(2) + r, and approximate a function of r.
#include "frontend/builtins/math/real.h"

// Just past where the results overflow and reach zero, as powers of two.
#define HIGHEST_POWER ((real)(EXPONENT_BIAS + 1.25f))
#define LOWEST_POWER ((real)(-EXPONENT_BIAS - FRACTION_BITS - 2))

#if HAS_TRANSCENDENTAL_UNIT
BUILTIN real exp2(real x) { return __builtin_elementwise_exp2(x); }
BUILTIN real exp(real x) { return RELAXED ? exp2(x * LOG2E) : __builtin_elementwise_exp(x); }
BUILTIN real exp10(real x) { return RELAXED ? exp2(x * (real)(M_LN10 / M_LN2)) : __builtin_elementwise_exp10(x); }
#else
BUILTIN real exp2(real x) {
  x = within(x, LOWEST_POWER, HIGHEST_POWER);
  const Whole n = nearestStep(x, 1);
  return scaled(EXPONENTIAL(x - n.value, n, kExp2), n);
}

BUILTIN real exp(real x) {
  x = within(x, LOWEST_POWER * LN2, HIGHEST_POWER * LN2);
  const Whole n = nearestStep(x, LOG2E);
  const real r = MINUS_MULTIPLE(x, n.value, kLn2);
  return scaled(EXPONENTIAL(r, n, kExp), n);
}

BUILTIN real exp10(real x) {
  x = within(x, LOWEST_POWER * kLog10Of2[0], HIGHEST_POWER * kLog10Of2[0]);
  const Whole n = nearestStep(x, (real)(M_LN10 / M_LN2));
  const real r = MINUS_MULTIPLE(x, n.value, kLog10Of2);
  return scaled(EXPONENTIAL(r, n, kExp10), n);
}
#endif

#define SATURATED ((FRACTION_BITS + 4) * LN2)  // Beyond this, 1 and exp(x) do not both show in their sum.

BUILTIN real expm1(real x) {
  const real result = 2 * expm1Scaled(within(x, -SATURATED, HIGHEST_POWER * LN2), -1);
  return FABS(x) < EPSILON / 4 ? x : result;
}

BUILTIN real tanh(real x) {
  const real t = expm1Scaled(atMost(2 * FABS(x), SATURATED), 0);
  return COPYSIGN(t / (t + 2), x);
}

// The terms of the addition formulas. Those for n ln(2) are halved, which leaves room for the largest results.
typedef struct {
  real sinhN, coshN, sinhR, coshRMinusOne;
} Hyperbolic;

HELPER Hyperbolic hyperbolic(real x) {
  const real a = atMost(FABS(x), (HIGHEST_POWER + 1) * LN2);
  const Whole n = nearestWhole(a, LOG2E);
  const real r = MINUS_MULTIPLE(a, n.value, kLn2);
  const real growing = powerOfTwo(n.integer - 2), decaying = powerOfTwo(-2 - MIN(n.integer, 64));
  return (Hyperbolic){growing - decaying, growing + decaying, ODD_SERIES(r, kSinh), r * r * POLYNOMIAL(r * r, kCosh)};
}

BUILTIN real sinh(real x) {
  const Hyperbolic h = hyperbolic(x);
  const real result = 2 * (h.sinhN + multiplyAdd(h.coshN, h.sinhR, h.sinhN * h.coshRMinusOne));
  return FABS(x) < EPSILON ? x : COPYSIGN(result, x);
}

BUILTIN real cosh(real x) {
  const Hyperbolic h = hyperbolic(x);
  return 2 * (h.coshN + multiplyAdd(h.sinhN, h.sinhR, h.coshN * h.coshRMinusOne));
}
