// Logarithms and inverse hyperbolic functions.
#include "frontend/builtins/math/real.h"

// log(1 + f) - f + addend, for the fraction of a Centered number.
HELPER real logTail(real f, real addend) {
#if BITS == 32
  return multiplyAdd(f * f, POLYNOMIAL(f, kLog), addend);
#else
  // A polynomial in f would need over twenty terms. In s, log(1 + f) = 2 atanh(s) = f - s f + O(s^3).
  const real s = f / (2 + f), halfSquare = f * f / 2;
  return multiplyAdd(s, multiplyAdd(s * s, POLYNOMIAL(s * s, kLog), halfSquare), -halfSquare) + addend;
#endif
}

#if HAS_TRANSCENDENTAL_UNIT
BUILTIN real log2(real x) { return __builtin_elementwise_log2(x); }
BUILTIN real log(real x) { return RELAXED ? log2(x) * LN2 : __builtin_elementwise_log(x); }
BUILTIN real log10(real x) { return __builtin_elementwise_log10(x); }
#else
BUILTIN real log(real x) {
  const Centered parts = centeredForLogarithm(x);
  return multiplyAdd(parts.exponent, LN2, logTail(parts.fraction, parts.fraction));
}

BUILTIN real log2(real x) {
  const Centered parts = centeredForLogarithm(x);
  return multiplyAdd(logTail(parts.fraction, parts.fraction), LOG2E, parts.exponent);
}

BUILTIN real log10(real x) {
  const Centered parts = centeredForLogarithm(x);
  const real log10E = (real)M_LOG10E, finite = within(parts.exponent, -2 * EXPONENT_BIAS, 2 * EXPONENT_BIAS);
  const real small = multiplyAdd(logTail(parts.fraction, -(real)0), log10E, finite * kLog10Of2[1]);
  return multiplyAdd(parts.exponent, kLog10Of2[0], multiplyAdd(parts.fraction, log10E, small));
}
#endif

// log(1 + x) + extraExponent ln(2). What rounding takes from the sum comes back through the derivative.
HELPER real log1pPlus(real x, real extraExponent) {
  const real sum = 1 + x, lost = (x - (sum - 1)) / sum;
  const Centered parts = centered(sum);
  const real exponent = parts.exponent + extraExponent;
  const real small = logTail(parts.fraction, multiplyAdd(exponent, kLn2[1], lost));
  const real result = multiplyAdd(exponent, kLn2[0], parts.fraction + small);
  const real special = specialLogarithm(sum);
  return isPositiveNormal(sum) ? result : special;
}

BUILTIN real log1p(real x) { return COPYSIGN(log1pPlus(x, -(real)0), x); }

// Beyond this, asinh(x) and acosh(x) are log(2 x). Their usual formulas would overflow.
#define LARGE (1 / EPSILON)

BUILTIN real asinh(real x) {
  const real a = FABS(x), excess = a * a / (1 + SQRT(multiplyAdd(a, a, 1)));
  return COPYSIGN(log1pPlus(a > LARGE ? a - 1 : a + excess, a > LARGE ? 1 : 0), x);
}

BUILTIN real acosh(real x) {
  const real t = x < 1 ? NOT_A_NUMBER : x - 1;
  return log1pPlus(x > LARGE ? t : t + SQRT(multiplyAdd(t, t, 2 * t)), x > LARGE ? 1 : 0);
}

// With 2^n near (1 + a) / (1 - a), atanh(a) is n ln(2) / 2 + atanh(s) for a small s.
BUILTIN real atanh(real x) {
  const real a = FABS(x), more = 1 + a, less = 1 - a;
  const Bits shift = (bitsOf(more) - bitsOf(less) + ((Bits)1 << (FRACTION_BITS - 1))) & (Bits)-1 << FRACTION_BITS;
  const real scaledLess = fromBits(bitsOf(less) + shift), n = (real)(int)(shift >> FRACTION_BITS);
  const real s = shift == 0 ? a : (1 - scaledLess + a) / (more + scaledLess);
  const real result = multiplyAdd(n, LN2 / 2, ODD_SERIES(s, kAtanh));
  return COPYSIGN(a < 1 ? result : a == 1 ? INF : NOT_A_NUMBER, x);
}
