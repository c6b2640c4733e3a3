// Conversions between floating-point formats, which several families of builtins share.
#pragma once

#include "frontend/builtins/library.h"

enum Rounding { kToNearest, kTowardZero, kUpward, kDownward };

// What to add to the bits of a result that was rounded to nearest, to round it in a direction instead.
// `tooLarge` and `tooSmall` compare its magnitude with that of the exact value.
HELPER int roundingStep(enum Rounding rounding, bool negative, bool tooLarge, bool tooSmall) {
  if (rounding == kToNearest) return 0;
  const bool awayFromZero = negative ? rounding == kDownward : rounding == kUpward;
  return awayFromZero ? tooSmall : -tooLarge;
}

#define DIRECTED_INSTRUCTION(name, x, rounding) \
  (rounding == kTowardZero ? name##_rtz(x) : rounding == kUpward ? name##_rtp(x) : name##_rtn(x))

HELPER float narrowToFloat(double x, enum Rounding rounding) {
  if (__moorea_has_avx512 && rounding != kToNearest) return DIRECTED_INSTRUCTION(__moorea_float, x, rounding);
  const float nearest = (float)x;
  const double magnitude = (double)FABS(nearest);
  return as_float(as_int(nearest) + roundingStep(rounding, x<0, magnitude> FABS(x), magnitude < FABS(x)));
}

// half_conversion.cl defines the scalar overloads.
#define HALF_CONVERSIONS(n, ...)                                \
  BUILTIN float##n __moorea_from_half(ushort##n bits);          \
  BUILTIN ushort##n __moorea_to_half(float##n x);               \
  BUILTIN ushort##n __moorea_to_half(double##n x);              \
  BUILTIN ushort##n __moorea_to_half(float##n x, int rounding); \
  BUILTIN ushort##n __moorea_to_half(double##n x, int rounding);
EACH_WIDTH(HALF_CONVERSIONS)
