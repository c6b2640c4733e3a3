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

// The angle whose tangent is `ratio`, or its reciprocal if `steep`. The ratio is between 0 and 1.
HELPER real firstQuadrant(real ratio, bool steep, real halfTurn) {
  const real angle = ratio == 1 ? halfTurn / 4 : inUnit(ODD_SERIES(ratio, kAtan), halfTurn);
  return steep ? halfTurn / 2 - angle : angle;
}

HELPER real arctangent(real x, real halfTurn) {
  const real a = FABS(x);
  return COPYSIGN(firstQuadrant(a > 1 ? 1 / a : a, a > 1, halfTurn), x);
}

BUILTIN real atan(real x) { return arctangent(x, PI); }
BUILTIN real atanpi(real x) { return arctangent(x, 1); }

HELPER real arctangent(real y, real x, real halfTurn) {
  const real rise = FABS(y), run = FABS(x);
  const bool steep = rise > run;
  const real ratio = rise == run ? (run == 0 ? 0 : 1) : (steep ? run : rise) / (steep ? rise : run);
  const real angle = firstQuadrant(ratio, steep, halfTurn);
  return COPYSIGN(isNegative(x) ? halfTurn - angle : angle, y);
}

BUILTIN real atan2(real y, real x) { return arctangent(y, x, PI); }
BUILTIN real atan2pi(real y, real x) { return arctangent(y, x, 1); }
