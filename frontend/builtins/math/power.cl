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

// For an estimate r of a^(-1/3) and e = 1 - a r^3, a^(-1/3) is r (1 - e)^(-1/3) and a^(1/3) is a r^2 (1 - e)^(-2/3).
// A number's bits are nearly its logarithm, so a third of them gives the first r to 4%.
HELPER real cubeRoot(real a) {
  const float offset = BY_PRECISION(0x54a2fa8c, 0x553ef0ff), upperWord = (float)(int)(bitsOf(a) >> (BITS - 32));
  real r = fromBits((Bits)(uint)(int)(upperWord * (-1.0f / 3) + offset) << (BITS - 32));
  real e = multiplyAdd(-a * r, r * r, 1);
  r = multiplyAdd(r * e, multiplyAdd(e, multiplyAdd(e, (real)14 / 81, (real)2 / 9), (real)1 / 3), r);
  r = upperHalfOf(r);  // Its square is then exact.
  const real root = a * (r * r);
  e = multiplyAdd(-root, r, 1);
  const real tail = BY_PRECISION((real)5 / 9, multiplyAdd(e, (real)40 / 81, (real)5 / 9));
  return multiplyAdd(root * e, multiplyAdd(e, tail, (real)2 / 3), root);
}

BUILTIN real cbrt(real x) {
  const real a = FABS(x), lift = BY_PRECISION(0x1p8f, 0x1p18);
  real root = cubeRoot(a);
  if (RARELY(!isPositiveNormal(a))) root = a > 0 && a < INF ? cubeRoot(a * (lift * lift * lift)) / lift : a + a;
  return COPYSIGN(root, x);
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
