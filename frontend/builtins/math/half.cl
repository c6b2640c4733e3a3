// The math, common and geometric builtins of cl_khr_fp16. Nearly all are the float ones, rounded once more.
#include "frontend/builtins/rounding.h"

#define UNARY(name)          \
  BUILTIN float name(float); \
  BUILTIN half name(half x) { return (half)name((float)x); }
#define BINARY(name)                \
  BUILTIN float name(float, float); \
  BUILTIN half name(half x, half y) { return (half)name((float)x, (float)y); }
#define TERNARY(name)                      \
  BUILTIN float name(float, float, float); \
  BUILTIN half name(half x, half y, half z) { return (half)name((float)x, (float)y, (float)z); }
#define WITH_INTEGER(name)        \
  BUILTIN float name(float, int); \
  BUILTIN half name(half x, int n) { return (half)name((float)x, n); }

// clang-format off
UNARY(acos) UNARY(acosh) UNARY(acospi) UNARY(asin) UNARY(asinh) UNARY(asinpi) UNARY(atan) UNARY(atanh) UNARY(atanpi)
UNARY(cbrt) UNARY(ceil) UNARY(cos) UNARY(cosh) UNARY(cospi) UNARY(degrees) UNARY(erf) UNARY(erfc) UNARY(exp)
UNARY(exp10) UNARY(exp2) UNARY(expm1) UNARY(fabs) UNARY(floor) UNARY(length) UNARY(lgamma) UNARY(log) UNARY(log10)
UNARY(log1p) UNARY(log2) UNARY(logb) UNARY(normalize) UNARY(radians) UNARY(rint) UNARY(round) UNARY(rsqrt) UNARY(sign)
UNARY(sin) UNARY(sinh) UNARY(sinpi) UNARY(sqrt) UNARY(tan) UNARY(tanh) UNARY(tanpi) UNARY(tgamma) UNARY(trunc)
BINARY(atan2) BINARY(atan2pi) BINARY(copysign) BINARY(distance) BINARY(dot) BINARY(fdim) BINARY(fmax) BINARY(fmin)
BINARY(fmod) BINARY(hypot) BINARY(max) BINARY(maxmag) BINARY(min) BINARY(minmag) BINARY(pow) BINARY(powr)
BINARY(remainder) BINARY(step)
TERNARY(clamp) TERNARY(mix) TERNARY(smoothstep)
WITH_INTEGER(ldexp) WITH_INTEGER(pown) WITH_INTEGER(rootn)
    // clang-format on

    BUILTIN int ilogb(float);
BUILTIN int ilogb(half x) { return ilogb((float)x); }
BUILTIN half nan(ushort code) { return as_half((ushort)(0x7e00 | code)); }

BUILTIN half mad(half a, half b, half c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

BUILTIN half fma(half a, half b, half c) {
#ifdef __AMDGCN__
  return FMA(a, b, c);
#else
  // In a double, the sum is exact wherever its rounding could decide that of the half.
  return as_half(__moorea_to_half((double)a * (double)b + (double)c));
#endif
}

BUILTIN half nextafter(half x, half toward) {
  if (x != x || toward != toward) return x + toward;
  if (x == toward) return toward;
  if (x == 0) return as_half((ushort)((as_ushort(toward) & 0x8000) | 1));
  return as_half((ushort)(as_ushort(x) + ((x < toward) == (x > 0) ? 1 : -1)));
}

#define WITH_OUTPUT(space, name, Output, FloatOutput, result) \
  BUILTIN float name(float, private FloatOutput*);            \
  BUILTIN half name(half x, space Output* output) {           \
    FloatOutput wide;                                         \
    const half value = (half)name((float)x, &wide);           \
    *output = (Output)wide;                                   \
    return result;                                            \
  }
EACH_WRITABLE_SPACE(WITH_OUTPUT, frexp, int, int, value)
EACH_WRITABLE_SPACE(WITH_OUTPUT, lgamma_r, int, int, value)
EACH_WRITABLE_SPACE(WITH_OUTPUT, modf, half, float, value)
EACH_WRITABLE_SPACE(WITH_OUTPUT, sincos, half, float, value)
EACH_WRITABLE_SPACE(WITH_OUTPUT, fract, half, float, value == 1 ? 0x1.ffcp-1h : value)

#define REMQUO(space, ...)                        \
  BUILTIN float remquo(float, float, space int*); \
  BUILTIN half remquo(half x, half y, space int* quotient) { return (half)remquo((float)x, (float)y, quotient); }
EACH_WRITABLE_SPACE(REMQUO)

#define WIDE(n, x) __builtin_convertvector(x, float##n)
#define NARROW(n, x) __builtin_convertvector(x, half##n)

#define GEOMETRY(n)                                                                             \
  BUILTIN float dot(float##n, float##n);                                                        \
  BUILTIN float length(float##n);                                                               \
  BUILTIN float##n normalize(float##n);                                                         \
  BUILTIN half dot(half##n a, half##n b) { return (half)dot(WIDE(n, a), WIDE(n, b)); }          \
  BUILTIN half length(half##n p) { return (half)length(WIDE(n, p)); }                           \
  BUILTIN half distance(half##n a, half##n b) { return (half)length(WIDE(n, a) - WIDE(n, b)); } \
  BUILTIN half##n normalize(half##n p) { return NARROW(n, normalize(WIDE(n, p))); }
GEOMETRY(2)
GEOMETRY(3)
GEOMETRY(4)

#define CROSS(n)                              \
  BUILTIN float##n cross(float##n, float##n); \
  BUILTIN half##n cross(half##n a, half##n b) { return NARROW(n, cross(WIDE(n, a), WIDE(n, b))); }
CROSS(3)
CROSS(4)
