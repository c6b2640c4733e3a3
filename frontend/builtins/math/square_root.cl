// Square roots. Compiled with OpenCL's error allowances for float, which let a back end choose faster instructions.
#include "frontend/builtins/math/real.h"

BUILTIN real sqrt(real x) { return SQRT(x); }

HELPER float reciprocalRoot(float x) {
#pragma clang fp contract(fast)  // Allows one instruction for the two operations.
  return 1 / SQRT(x);
}

#if BITS == 32
BUILTIN float rsqrt(float x) { return reciprocalRoot(x); }
#else
HELPER bool isPositiveNormalFloat(double x) {
  return as_uint((float)x) - as_uint(FLT_MIN) < as_uint(FLT_MAX) - as_uint(FLT_MIN);
}

// A third-order step from the float result is quicker than a square root and a division in double.
BUILTIN double rsqrt(double x) {
  const double estimate = (double)reciprocalRoot((float)x), error = multiplyAdd(-x, estimate * estimate, 1);
  double result = multiplyAdd(estimate * error, multiplyAdd(error, 0.375, 0.5), estimate);
  if (RARELY(!isPositiveNormalFloat(x))) result = 1 / SQRT(x);
  return result;
}
#endif
