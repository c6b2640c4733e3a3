// Inverse trigonometric functions. Each is written for any unit of angle, given as the size of half a turn.
#include "frontend/builtins/math/real.h"

HELPER real inUnit(real radians, real halfTurn) { return halfTurn == PI ? radians : radians * (real)M_1_PI; }

// asin(a) up to 1/2. Above that, where asin is too steep for a polynomial, half of acos(a).
HELPER real arcsineOrHalfComplement(real a) {
  const real square = a > 0.5f ? multiplyAdd(a, -0.5f, 0.5f) : a * a, s = a > 0.5f ? SQRT(square) : a;
  return multiplyAdd(s * square, POLYNOMIAL(square, kAsin), s);
}

BUILTIN real asin(real x) {
  const real angle = arcsineOrHalfComplement(FABS(x));
  return COPYSIGN(FABS(x) > 0.5f ? multiplyAdd(angle, -2, PI / 2) : angle, x);
}

BUILTIN real asinpi(real x) { return asin(x) / PI; }

HELPER real arccosine(real x, real halfTurn) {
  const real angle = inUnit(COPYSIGN(arcsineOrHalfComplement(FABS(x)), x), halfTurn);
  return FABS(x) > 0.5f ? multiplyAdd(angle, 2, x < 0 ? halfTurn : 0) : halfTurn / 2 - angle;
}

BUILTIN real acos(real x) { return arccosine(x, PI); }
BUILTIN real acospi(real x) { return arccosine(x, 1); }

// atan2() of two numbers without signs, not both zero or both infinite. One division gives a tangent of at most 1/2,
// measured from an axis or from the diagonal: tan(angle - pi/4) = (rise - run) / (rise + run).
HELPER real firstQuadrant(real rise, real run, real halfTurn) {
  const bool steep = rise > run;
  const real less = steep ? run : rise, more = steep ? rise : run;
  const bool diagonal = 2 * less > more;
  const real scale = more > 1 ? 0.5f : 1 / EPSILON;  // Keeps the sum finite, and the difference a normal number.
  const real difference = multiplyAdd(less, scale, -more * scale), sum = multiplyAdd(less, scale, more * scale);
  const real ratio = (diagonal ? difference : less) / (diagonal ? sum : more);
  const real angle = inUnit(ODD_SERIES(ratio, kAtan), halfTurn) + (diagonal ? halfTurn / 4 : -(real)0);
  return steep ? halfTurn / 2 - angle : angle;
}

// The same for a run of 1, which needs no scaling.
HELPER real arctangent(real x, real halfTurn) {
  const real a = FABS(x);
  const bool steep = a > 2, shallow = a <= 0.5f;
  const real ratio = (shallow ? a : steep ? -1 : a - 1) / (shallow ? 1 : steep ? a : a + 1);
  return COPYSIGN(inUnit(ODD_SERIES(ratio, kAtan), halfTurn) + (shallow ? 0 : steep ? halfTurn / 2 : halfTurn / 4), x);
}

#if BITS == 64
// Measured from the angle of a tabled tangent b, for which 1 + b has three significant bits.
HELPER real tabledArctangent(real x) {
  const real a = atMost(FABS(x), 1 / (EPSILON * EPSILON));
  const int dropped = FRACTION_BITS - 2;
  const Bits rounded = (bitsOf(multiplyAdd(atMost(FABS(x), 13), 2, 2)) + ((Bits)1 << (dropped - 1))) >> dropped;
  const real b = multiplyAdd(fromBits(rounded << dropped), 0.5, -1), ratio = (a - b) / multiplyAdd(a, b, 1);
  return COPYSIGN(atMost(kTabledAngles[rounded & 15] + ODD_SERIES(ratio, kAtanShort), PI / 2), x);
}
#endif

BUILTIN real atan(real x) { return WITH_TABLES(tabledArctangent(x), arctangent(x, PI)); }
BUILTIN real atanpi(real x) { return WITH_TABLES(inUnit(tabledArctangent(x), 1), arctangent(x, 1)); }

HELPER real arctangent(real y, real x, real halfTurn) {
  real angle = firstQuadrant(FABS(y), FABS(x), halfTurn);
  angle = FABS(y) == FABS(x) ? (x == 0 ? 0 : halfTurn / 4) : angle;
  return COPYSIGN(isNegative(x) ? halfTurn - angle : angle, y);
}

BUILTIN real atan2(real y, real x) { return arctangent(y, x, PI); }
BUILTIN real atan2pi(real y, real x) { return arctangent(y, x, 1); }
