// The native_ and half_ builtins. Native ones are about as accurate as a GPU's instructions, since programs count on
// it.
#include "frontend/builtins/math/real.h"

#if HAS_TRANSCENDENTAL_UNIT

BUILTIN float native_recip(float x) { return __builtin_amdgcn_rcpf(x); }
BUILTIN float native_divide(float x, float y) { return x * native_recip(y); }
BUILTIN float native_sqrt(float x) { return __builtin_amdgcn_sqrtf(x); }
BUILTIN float native_rsqrt(float x) { return __builtin_amdgcn_rsqf(x); }
BUILTIN float native_exp2(float x) { return __builtin_amdgcn_exp2f(x); }
BUILTIN float native_log2(float x) { return __builtin_amdgcn_logf(x); }
BUILTIN float native_log(float x) { return native_log2(x) * LN2; }
BUILTIN float native_sin(float x) { return __builtin_elementwise_sin(x); }
BUILTIN float native_cos(float x) { return __builtin_elementwise_cos(x); }

#else

BUILTIN float native_recip(float x) { return 1 / x; }
BUILTIN float native_divide(float x, float y) { return x / y; }
BUILTIN float native_sqrt(float x) { return sqrt(x); }
BUILTIN float native_rsqrt(float x) { return rsqrt(x); }
BUILTIN float native_log2(float x) { return log2(x); }
BUILTIN float native_log(float x) { return log(x); }

// The exponent field's two ends give zero and infinity, half a binade early.
BUILTIN float native_exp2(float x) {
  x = within(x, -EXPONENT_BIAS, EXPONENT_BIAS + 1);
  const Whole n = nearestWhole(x, 1);
  return EXPONENTIAL(x - n.value, n, kExp2) * powerOfTwo(n.integer);
}

HELPER float sineOfHalfTurns(float halfTurns) {
  const float n = RINT(halfTurns), r = halfTurns - n;
  return as_float(as_uint(r * POLYNOMIAL(r * r, kSinPi)) ^ as_uint(n + ROUNDER) << 31);
}

BUILTIN float native_sin(float x) { return sineOfHalfTurns(x * M_1_PI_F); }
BUILTIN float native_cos(float x) { return sineOfHalfTurns(multiplyAdd(x, M_1_PI_F, 0.5f)); }

#endif

BUILTIN float native_exp(float x) { return native_exp2(x * LOG2E); }
BUILTIN float native_exp10(float x) { return native_exp2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float native_log10(float x) { return native_log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float native_powr(float x, float y) { return native_exp2(y * native_log2(x)); }
BUILTIN float native_tan(float x) { return native_divide(native_sin(x), native_cos(x)); }

// These may be off by 8192 ulps, but keep every special case and the whole range.
BUILTIN float half_recip(float x) { return 1 / x; }
BUILTIN float half_divide(float x, float y) { return x / y; }
BUILTIN float half_sqrt(float x) { return sqrt(x); }
BUILTIN float half_rsqrt(float x) { return rsqrt(x); }
BUILTIN float half_exp2(float x) { return exp2(x); }
BUILTIN float half_exp(float x) { return exp2(x * LOG2E); }
BUILTIN float half_exp10(float x) { return exp2(x * (float)(M_LN10 / M_LN2)); }
BUILTIN float half_log2(float x) { return log2(x); }
BUILTIN float half_log(float x) { return log2(x) * LN2; }
BUILTIN float half_log10(float x) { return log2(x) * (float)(M_LN2 / M_LN10); }
BUILTIN float half_powr(float x, float y) { return exp2(y * log2(x)); }
BUILTIN float half_sin(float x) { return sin(x); }
BUILTIN float half_cos(float x) { return cos(x); }
BUILTIN float half_tan(float x) { return tan(x); }
