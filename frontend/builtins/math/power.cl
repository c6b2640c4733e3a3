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

// Exponents that are worth multiplying out when they are constants. The bounds keep the error within the limit.
HELPER bool isSmallConstant(real y) {
  return __moorea_is_constant((double)y) && y >= -4 && y <= 8 && y != 0 && RINT(2 * y) == 2 * y;
}

// Nearly all of this folds away.
HELPER real smallPower(real x, real y) {
  real result = 1;
  if (TRUNC(y) != y) {
    x = x == -INF ? INF : x + 0;  // Unlike a square root, these powers of -infinity and -0 are positive.
    result = y < 0 ? rsqrt(x) : sqrt(x);
  }
  real square = y < 0 ? 1 / x : x;
  UNROLLED for (int bit = 1; bit <= 8; bit *= 2, square *= square) result *= (int)FABS(y) & bit ? square : 1;
  return result;
}

BUILTIN real powr(real x, real y) {
  if (isSmallConstant(y)) return x < 0 ? NOT_A_NUMBER : smallPower(FABS(x), y);
  return power(x, y);
}

BUILTIN real pow(real x, real y) {
  if (isSmallConstant(y)) return smallPower(x, y);
  const real result = power(FABS(x), y);
  if (RARELY(isNegative(x) || result != result)) {
    if (y == 0 || x == 1 || (x == -1 && FABS(y) == INF)) return 1;
    if (x < 0 && x > -INF && RINT(y) != y) return NOT_A_NUMBER;
    return isOdd(y) ? COPYSIGN(result, x) : result;
  }
  return result;
}

BUILTIN real pown(real x, int n) {
  if (isSmallConstant((real)n)) return smallPower(x, (real)n);
  const real result = power(FABS(x), pairOf(n));
  return n == 0 ? 1 : n & 1 ? COPYSIGN(result, x) : result;
}

BUILTIN real rootn(real x, int n) {
  // Where n does not fit in a real, the root is so close to 1 that rounding n does not show.
  const real inverse = 1 / (real)n;
  const real result = power(FABS(x), (Pair){inverse, residual(-inverse, (real)n, 1) * inverse});
  if (n & 1) return COPYSIGN(result, x);
  return n == 0 || x < 0 ? NOT_A_NUMBER : result;
}

BUILTIN real cbrt(real x) {
  const Centered parts = centeredForLogarithm(FABS(x));
  const Whole third = nearestWhole(parts.exponent, (real)1 / 3);
  const real rest = multiplyAdd(third.value, -3, parts.exponent);
  const real cube = (1 + parts.fraction) * (rest > 0 ? 2 : rest < 0 ? 0.5f : 1);
  const real rootOfTwo = (real)1.2599210498948732;
  real root = POLYNOMIAL(parts.fraction, kCbrt) * (rest > 0 ? rootOfTwo : rest < 0 ? 1 / rootOfTwo : 1);
  UNROLLED for (int i = 0; i < BITS / 32; ++i) root = multiplyAdd(cube / (root * root) - root, (real)1 / 3, root);
  return FABS(parts.exponent) < INF ? COPYSIGN(root * powerOfTwo(third.integer), x) : x + x;
}

BUILTIN real hypot(real x, real y) {
  const real squares = multiplyAdd(x, x, y * y);
  if (RARELY(squaresNeedScaling(squares))) {
    const real a = x * scaleForSquares(squares), b = y * scaleForSquares(squares);
    return FABS(x) == INF || FABS(y) == INF ? INF : SQRT(multiplyAdd(a, a, b * b)) * unscaleForSquares(squares);
  }
  return SQRT(squares);
}
