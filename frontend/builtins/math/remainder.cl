// Exact remainders.
#include "frontend/builtins/math/real.h"

// Long division of the significands. Floating point estimates each digit of the quotient to within one.
SLOW_PATH real distantModulo(real a, real b) {
  if (!(a < INF && b > 0)) return NOT_A_NUMBER;
  Unpacked rest = unpack(a), divisor = unpack(b);
  const int slack = __builtin_clzg(divisor.significand) - (BITS - 1 - FRACTION_BITS);
  divisor.significand <<= slack;
  divisor.exponent -= slack;
  const real reciprocal = 1 / (real)(SIGNED)divisor.significand;
  const int digitBits = BY_PRECISION(19, 30);
  SIGNED r = rest.significand;
  for (int gap = rest.exponent - divisor.exponent; gap > 0; gap -= digitBits) {
    const int shift = MIN(gap, digitBits);
    const uint quotient = (uint)((real)r * reciprocal * powerOfTwo(shift));
    r = (r << shift) - quotient * divisor.significand;
    r += r < 0 ? divisor.significand : r >= (SIGNED)divisor.significand ? -divisor.significand : 0;
  }
  // LLVM turns a constant exponent into a factor, which must not be denormal in case those are flushed.
  return ldexp((real)r * EPSILON, divisor.exponent + FRACTION_BITS);
}

typedef struct {
  real remainder;
  real quotient;  // Right in its low seven bits.
} Division;

// For a and b without signs: a number with the remainder of a, whose quotient is small enough for divide().
HELPER real nearby(real a, real b) { return RARELY(!(a < b * 0x1p22f)) ? distantModulo(a, 128 * b) : a; }

// Rounding the division may leave the quotient one off, but the remainder is exact.
HELPER Division divide(real a, real b, bool toNearest) {
  const real quotient = toNearest ? RINT(a / b) : TRUNC(a / b), fused = FMA(-quotient, b, a);
  return (Division){b == INF ? a : fused, quotient};
}

HELPER Division divideToNearest(real a, real b) {
  const Division d = divide(nearby(a, b), b, true);
  const bool missed = 2 * FABS(d.remainder) > b;
  return (Division){missed ? d.remainder - COPYSIGN(b, d.remainder) : d.remainder,
                    missed ? d.quotient + COPYSIGN((real)1, d.remainder) : d.quotient};
}

BUILTIN real fmod(real x, real y) {
  const real b = FABS(y), a = nearby(FABS(x), b);
  const Division d = divide(a, b, false);
  // Adding b would not do: a slightly negative remainder may have been flushed to -0.
  const real stepBack = FMA(1 - d.quotient, b, a);
  return COPYSIGN(isNegative(d.remainder) ? stepBack : d.remainder, x);
}

BUILTIN real remainder(real x, real y) { return timesSignOf(divideToNearest(FABS(x), FABS(y)).remainder, x); }

HELPER Division signedDivision(real x, real y) {
  const Division d = divideToNearest(FABS(x), FABS(y));
  return (Division){timesSignOf(d.remainder, x), d.quotient > 0 ? timesSignOf(timesSignOf(d.quotient, x), y) : 0};
}

#define REMQUO(space, ...)                                   \
  BUILTIN real remquo(real x, real y, space int* quotient) { \
    const Division d = signedDivision(x, y);                 \
    *quotient = (int)d.quotient % 128;                       \
    return d.remainder;                                      \
  }
EACH_WRITABLE_SPACE(REMQUO)
