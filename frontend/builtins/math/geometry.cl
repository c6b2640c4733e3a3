// The geometric builtins.
#include "frontend/builtins/math/real.h"

#define EACH_GEOMETRIC_WIDTH(X) X(2) X(3) X(4)

BUILTIN real dot(real a, real b) { return a * b; }
BUILTIN real length(real p) { return FABS(p); }
BUILTIN real distance(real a, real b) { return FABS(a - b); }
BUILTIN real normalize(real p) { return p == 0 || p != p ? p : COPYSIGN((real)1, p); }

// Infinities count as 1, beside which the other elements are 0.
HELPER real directionAtInfinity(real x) { return FABS(x) == INF ? COPYSIGN((real)1, x) : x * 0; }

#define GEOMETRY(n)                                                                            \
  BUILTIN real dot(VECTOR(n) a, VECTOR(n) b) {                                                 \
    real sum = a.x * b.x;                                                                      \
    UNROLLED for (int i = 1; i < n; ++i) sum = multiplyAdd(a[i], b[i], sum);                   \
    return sum;                                                                                \
  }                                                                                            \
  BUILTIN real length(VECTOR(n) p) {                                                           \
    real squares = dot(p, p), unscale = 1;                                                     \
    if (RARELY(!RELAXED && squaresNeedScaling(squares))) {                                     \
      unscale = unscaleForSquares(squares);                                                    \
      p *= scaleForSquares(squares);                                                           \
      squares = dot(p, p);                                                                     \
    }                                                                                          \
    return sqrt(squares) * unscale;                                                            \
  }                                                                                            \
  BUILTIN real distance(VECTOR(n) a, VECTOR(n) b) { return length(a - b); }                    \
  BUILTIN VECTOR(n) normalize(VECTOR(n) p) {                                                   \
    real squares = dot(p, p);                                                                  \
    if (RARELY(squaresNeedScaling(squares))) {                                                 \
      p *= scaleForSquares(squares);                                                           \
      const bool infinite = dot(p, p) == INF;                                                  \
      UNROLLED for (int i = 0; i < n; ++i) p[i] = infinite ? directionAtInfinity(p[i]) : p[i]; \
      squares = atLeast(dot(p, p), SMALLEST_NORMAL); /* A zero vector stays one. */            \
    }                                                                                          \
    return p * rsqrt(squares);                                                                 \
  }
EACH_GEOMETRIC_WIDTH(GEOMETRY)

BUILTIN VECTOR(3) cross(VECTOR(3) a, VECTOR(3) b) {
#pragma OPENCL FP_CONTRACT ON
  return a.yzx * b.zxy - a.zxy * b.yzx;
}

BUILTIN VECTOR(4) cross(VECTOR(4) a, VECTOR(4) b) { return (VECTOR(4))(cross(a.xyz, b.xyz), 0); }

#if BITS == 32
BUILTIN float fast_length(float p) { return length(p); }
BUILTIN float fast_distance(float a, float b) { return distance(a, b); }
BUILTIN float fast_normalize(float p) { return normalize(p); }

#define FAST_GEOMETRY(n)                                                             \
  BUILTIN float fast_length(float##n p) { return native_sqrt(dot(p, p)); }           \
  BUILTIN float fast_distance(float##n a, float##n b) { return fast_length(a - b); } \
  BUILTIN float##n fast_normalize(float##n p) { return p * (dot(p, p) < FLT_MIN ? 1 : native_rsqrt(dot(p, p))); }
EACH_GEOMETRIC_WIDTH(FAST_GEOMETRY)
#endif
