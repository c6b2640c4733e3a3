// Powers and roots.
#include "frontend/builtins/math/pair.h"

// Infinities, zeros and NaNs pass through the logarithm and the exponential to just the results that powr() specifies.
HELPER real power(real x, real y) { return RELAXED ? exp2(y * log2(x)) : exp2Pair(times(log2Pair(x), y), 1); }

HELPER real power(real x, Pair y) {
  if (RELAXED) return power(x, y.high);
  const Pair logarithm = log2Pair(x);
  Pair t = times(logarithm, y.high);
  t.low = multiplyAdd(logarithm.high + logarithm.low, y.low, t.low);
  return exp2Pair(t, 1);
}

// A float cannot hold every int.
HELPER Pair pairOf(int n) {
  const int low = BITS == 32 && (n > 0xffffff || n < -0xffffff) ? n % 256 : 0;
  return (Pair){(real)(n - low), (real)low};
}

// The exponents that can be multiplied out within the error limit.
#define IS_SMALL(y) ((y) >= -4 && (y) <= 8)

HELPER real smallPower(real x, int n) {
  real result = 1, square = n < 0 ? 1 / x : x;
  UNROLLED for (int bit = 1; bit <= 8; bit *= 2, square *= square) result = FABS(n) & bit ? result * square : result;
  return result;
}

HELPER bool isSimpleConstant(real y) {
  return __moorea_is_constant((double)y) && IS_SMALL(y) && y != 0 && RINT(2 * y) == 2 * y;
}

HELPER real simplePower(real x, real y) {
  if (TRUNC(y) == y) return smallPower(x, (int)y);
  x = x == -INF ? INF : x + 0;  // Unlike a square root, these powers of -infinity and -0 are positive.
  return smallPower(x, (int)y) * (y < 0 ? rsqrt(x) : sqrt(x));
}

BUILTIN real powr(real x, real y) {
  if (isSimpleConstant(y)) return x < 0 ? NOT_A_NUMBER : simplePower(FABS(x), y);
  return power(x, y);
}

BUILTIN real pow(real x, real y) {
  if (isSimpleConstant(y)) return simplePower(x, y);
  real result = power(FABS(x), y);
  if (RARELY(isNegative(x) | (result != result))) {
    result = isOdd(y) ? COPYSIGN(result, x) : result;
    result = x < 0 && x > -INF && RINT(y) != y ? NOT_A_NUMBER : result;
    result = y == 0 || x == 1 || (x == -1 && FABS(y) == INF) ? 1 : result;
  }
  return result;
}

BUILTIN real pown(real x, int n) {
  real result = smallPower(x, n);
  if (RARELY(!IS_SMALL(n))) result = COPYSIGN(power(FABS(x), pairOf(n)), n & 1 ? x : 1);
  return result;
}

BUILTIN real rootn(real x, int n) {
  // Where n does not fit in a real, the root is so close to 1 that rounding n does not show.
  const real inverse = 1 / (real)n;
  const real result = power(FABS(x), (Pair){inverse, residual(-inverse, (real)n, 1) * inverse});
  if (n & 1) return COPYSIGN(result, x);
  return n == 0 || x < 0 ? NOT_A_NUMBER : result;
}

// From an estimate r of cube^(-1/3), the root is cube r^2 (1 - e)^(-2/3), where e = 1 - cube r^3.
BUILTIN real cbrt(real x) {
  const Centered parts = centeredForLogarithm(FABS(x));
  const Whole third = nearestWhole(parts.exponent, (real)1 / 3);
  const real rest = multiplyAdd(third.value, -3, parts.exponent);
  const real cube = (1 + parts.fraction) * (rest > 0 ? 2 : rest < 0 ? 0.5f : 1);
  const real rootOfTwo = (real)1.2599210498948732;
  real r = POLYNOMIAL(parts.fraction, kInverseCbrt) * (rest > 0 ? 1 / rootOfTwo : rest < 0 ? rootOfTwo : 1);
  r = upperHalfOf(r);  // Its square is then exact.
  real root = cube * (r * r);
  const real e = multiplyAdd(-root, r, 1);
  root = multiplyAdd(root * e, multiplyAdd(e, (real)5 / 9, (real)2 / 3), root);
  return FABS(parts.exponent) < INF ? COPYSIGN(root * powerOfTwo(third.integer), x) : x + x;
}

BUILTIN real hypot(real x, real y) {
  const real squares = multiplyAdd(x, x, y * y);
  real result = SQRT(squares);
  if (RARELY(squaresNeedScaling(squares))) {
    const real a = x * scaleForSquares(squares), b = y * scaleForSquares(squares);
    result = SQRT(multiplyAdd(a, a, b * b)) * unscaleForSquares(squares);
    result = FABS(x) == INF || FABS(y) == INF ? INF : result;
  }
  return result;
}
