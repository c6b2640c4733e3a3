// The math and common builtins that take only a few exact operations.
#include "frontend/builtins/math/real.h"

BUILTIN real fabs(real x) { return FABS(x); }
BUILTIN real copysign(real x, real sign) { return COPYSIGN(x, sign); }
BUILTIN real floor(real x) { return FLOOR(x); }
BUILTIN real ceil(real x) { return __builtin_elementwise_ceil(x); }
BUILTIN real trunc(real x) { return TRUNC(x); }
BUILTIN real rint(real x) { return RINT(x); }
// Adding a full half would round up the number just below one half.
BUILTIN real round(real x) { return TRUNC(x + COPYSIGN(0.5f - EPSILON / 4, x)); }
BUILTIN real fma(real a, real b, real c) { return FMA(a, b, c); }
BUILTIN real mad(real a, real b, real c) { return multiplyAdd(a, b, c); }
BUILTIN real fdim(real x, real y) { return x <= y ? 0 : x - y; }
BUILTIN real nan(UNSIGNED code) { return fromBits(bitsOf(INF) | (Bits)1 << (FRACTION_BITS - 1) | code); }

#ifdef __AMDGCN__
// The instructions return a NaN for a signalling one, unless it is quieted first.
BUILTIN real fmin(real x, real y) { return __builtin_elementwise_minimumnum(x, y); }
BUILTIN real fmax(real x, real y) { return __builtin_elementwise_maximumnum(x, y); }
BUILTIN real min(real x, real y) { return __builtin_elementwise_minnum(x, y); }
BUILTIN real max(real x, real y) { return __builtin_elementwise_maxnum(x, y); }
#else
BUILTIN real fmin(real x, real y) { return __builtin_elementwise_minnum(x, y); }
BUILTIN real fmax(real x, real y) { return __builtin_elementwise_maxnum(x, y); }
BUILTIN real min(real x, real y) { return y < x ? y : x; }
BUILTIN real max(real x, real y) { return x < y ? y : x; }
#endif

BUILTIN real minmag(real x, real y) { return FABS(x) < FABS(y) ? x : FABS(y) < FABS(x) ? y : fmin(x, y); }
BUILTIN real maxmag(real x, real y) { return FABS(x) > FABS(y) ? x : FABS(y) > FABS(x) ? y : fmax(x, y); }
BUILTIN real clamp(real x, real low, real high) { return min(high, max(low, x)); }
BUILTIN real mix(real x, real y, real a) { return multiplyAdd(y - x, a, x); }
BUILTIN real step(real edge, real x) { return x < edge ? 0 : 1; }
BUILTIN real sign(real x) { return x != x ? 0 : x == 0 ? x : COPYSIGN((real)1, x); }
BUILTIN real degrees(real x) { return x * (real)(180 / M_PI); }
BUILTIN real radians(real x) { return x * (real)(M_PI / 180); }

BUILTIN real smoothstep(real low, real high, real x) {
  const real t = clamp((x - low) / (high - low), (real)0, (real)1);
  return t * t * multiplyAdd(t, -2, 3);
}

BUILTIN real nextafter(real x, real toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (bitsOf(x) << 1 == 0) return fromBits((bitsOf(toward) & SIGN_BIT) | 1);
  return fromBits(bitsOf(x) + ((x < toward) != isNegative(x) ? 1 : -1));
}

BUILTIN real ldexp(real x, int n) {
  if (__moorea_fast_ldexp) return __builtin_elementwise_ldexp(x, n);
  const int lowest = 1 - EXPONENT_BIAS, highest = EXPONENT_BIAS;
  if (RARELY(n < lowest || n > highest)) {
    // A step down stops short of the denormals, unless the next one gives zero anyway: so x is rounded only once.
    UNROLLED for (int i = 0; i < 2; ++i) {
      const int step = n > highest ? highest : n < lowest ? lowest + FRACTION_BITS + 1 : 0;
      x *= powerOfTwo(step);
      n -= step;
    }
    n = MIN(MAX(n, lowest), highest);
  }
  return x * powerOfTwo(n);
}

HELPER bool hasExponent(real x) { return x != 0 && FABS(x) < INF; }
HELPER real normalized(real x) { return FABS(x) < SMALLEST_NORMAL ? x / EPSILON : x; }

HELPER int exponentOf(real x) {
  const int bias = FABS(x) < SMALLEST_NORMAL ? EXPONENT_BIAS + FRACTION_BITS : EXPONENT_BIAS;
  return (int)(bitsOf(FABS(normalized(x))) >> FRACTION_BITS) - bias;
}

HELPER int exponentOfNormal(real x) { return (int)(bitsOf(FABS(x)) >> FRACTION_BITS) - EXPONENT_BIAS; }

BUILTIN int ilogb(real x) {
  int result = exponentOfNormal(x);
  if (RARELY(!isPositiveNormal(FABS(x)))) result = hasExponent(x) ? exponentOf(x) : x == 0 ? FP_ILOGB0 : INT_MAX;
  return result;
}

BUILTIN real logb(real x) {
  real result = (real)exponentOfNormal(x);
  if (RARELY(!isPositiveNormal(FABS(x)))) result = hasExponent(x) ? (real)exponentOf(x) : x == 0 ? -INF : x * x;
  return result;
}

#define WITH_OUTPUT(space, ...)                                                                      \
  BUILTIN real frexp(real x, space int* exponent) {                                                  \
    *exponent = hasExponent(x) ? exponentOf(x) + 1 : 0;                                              \
    return hasExponent(x) ? fromBits((bitsOf(normalized(x)) & ~bitsOf(INF)) | bitsOf(0.5f)) : x + x; \
  }                                                                                                  \
  BUILTIN real modf(real x, space real* whole) {                                                     \
    *whole = TRUNC(x);                                                                               \
    return COPYSIGN(FABS(x) == INF ? 0 : x - TRUNC(x), x);                                           \
  }                                                                                                  \
  BUILTIN real fract(real x, space real* whole) {                                                    \
    *whole = FLOOR(x);                                                                               \
    return x == 0 || FABS(x) == INF ? COPYSIGN((real)0, x) : atMost(x - FLOOR(x), 1 - EPSILON / 2);  \
  }
EACH_WRITABLE_SPACE(WITH_OUTPUT)
