// Conversions between floating-point formats, which several families of builtins share.
#pragma once

#include "frontend/builtins/library.h"

HELPER float halfToFloat(ushort bits) {
  if (__moorea_fast_half) return (float)as_half(bits);
  const int magnitude = bits & 0x7fff;
  const uint normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
  return as_float((magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : normal) | (uint)(bits & 0x8000) << 16);
}

HELPER ushort nearestHalf(float x) {
  if (__moorea_fast_half) return as_ushort((half)x);
  const int magnitude = as_int(FABS(x));
  const int normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const int denormal = as_int(FABS(x) + 0.5f) - as_int(0.5f);  // The sum's last place is a half's.
  const int number = FABS(x) < 0x1p-14f ? denormal : MIN(normal, 0x7c00);
  return (ushort)((x != x ? 0x7e00 : number) | (as_uint(x) >> 16 & 0x8000));
}

enum Rounding { kToNearest, kTowardZero, kUpward, kDownward };

// What to add to the bits of a result that was rounded to nearest, to round it in a direction instead.
// `tooLarge` and `tooSmall` compare its magnitude with that of the exact value.
HELPER int roundingStep(enum Rounding rounding, bool negative, bool tooLarge, bool tooSmall) {
  if (rounding == kToNearest) return 0;
  const bool awayFromZero = negative ? rounding == kDownward : rounding == kUpward;
  return awayFromZero ? tooSmall : -tooLarge;
}

HELPER float narrowToFloat(double x, enum Rounding rounding) {
  const float nearest = (float)x;
  const double magnitude = (double)FABS(nearest);
  return as_float(as_int(nearest) + roundingStep(rounding, x<0, magnitude> FABS(x), magnitude < FABS(x)));
}
