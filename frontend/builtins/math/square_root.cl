// Square roots. Compiled with OpenCL's error allowances for float, which let a back end choose faster instructions.
#include "frontend/builtins/math/real.h"

BUILTIN real sqrt(real x) { return SQRT(x); }

// One step of Newton's. Where the estimate is zero or infinite, the error is not a number.
HELPER float refinedRootEstimate(float x) {
  const float estimate = __moorea_root_estimate(x), error = FMA(-x * estimate, estimate, 1.0f);
  const float halved = as_float(as_int(estimate) - as_int(FLT_MIN));  // Leaves the multipliers free.
  return error == error ? FMA(halved, error, estimate) : estimate;
}

HELPER float reciprocalRoot(float x) {
#pragma clang fp contract(fast)  // Allows one instruction for the two operations.
  return __moorea_has_avx512 ? refinedRootEstimate(x) : 1 / SQRT(x);
}

#if BITS == 32
BUILTIN float rsqrt(float x) { return reciprocalRoot(x); }
#else
HELPER bool isPositiveNormalFloat(double x) {
  return as_uint((float)x) - as_uint(FLT_MIN) < as_uint(FLT_MAX) - as_uint(FLT_MIN);
}

// One step from a float's estimate is quicker than a square root and a division in double.
BUILTIN double rsqrt(double x) {
  const double estimate = (double)(__moorea_has_avx512 ? __moorea_root_estimate((float)x) : reciprocalRoot((float)x));
  const double error = multiplyAdd(-x, estimate * estimate, 1);
  const double tail = __moorea_has_avx512 ? multiplyAdd(error, multiplyAdd(error, 35.0 / 128, 5.0 / 16), 0.375) : 0.375;
  double result = multiplyAdd(estimate * error, multiplyAdd(error, tail, 0.5), estimate);
  if (RARELY(!isPositiveNormalFloat(x))) result = 1 / SQRT(x);
  return result;
}
#endif
