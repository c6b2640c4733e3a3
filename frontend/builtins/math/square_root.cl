// Square roots. Compiled with OpenCL's error allowances for float, which let a back end choose faster instructions.
#include "frontend/builtins/math/real.h"

BUILTIN real sqrt(real x) { return SQRT(x); }

BUILTIN real rsqrt(real x) {
#pragma clang fp contract(fast)  // Allows one instruction for the two operations.
  return 1 / SQRT(x);
}
