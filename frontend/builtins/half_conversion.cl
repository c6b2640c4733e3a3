// Conversions to and from the bits of a half, for targets with and without instructions for them.
#include "frontend/builtins/rounding.h"

BUILTIN SHARED float __moorea_from_half(ushort bits) {
  if (__moorea_fast_half) return (float)as_half(bits);
  const int magnitude = bits & 0x7fff;
  const uint normal = (magnitude << 13) + (magnitude >= 0x7c00 ? 224 << 23 : 112 << 23);
  return as_float((magnitude < 0x400 ? as_uint(magnitude * 0x1p-24f) : normal) | (uint)(bits & 0x8000) << 16);
}

BUILTIN SHARED ushort __moorea_to_half(float x) {
  if (__moorea_fast_half) return as_ushort((half)x);
  const int magnitude = as_int(FABS(x));
  const int normal = (magnitude - (112 << 23) + 0xfff + (magnitude >> 13 & 1)) >> 13;
  const int denormal = as_int(FABS(x) + 0.5f) - as_int(0.5f);  // The sum's last place is a half's.
  const int number = FABS(x) < 0x1p-14f ? denormal : MIN(normal, 0x7c00);
  return (ushort)((x != x ? 0x7e00 : number) | (as_uint(x) >> 16 & 0x8000));
}

// Truncating to float and setting the last bit if that lost anything makes the second rounding harmless.
BUILTIN SHARED ushort __moorea_to_half(double x) {
  const float truncated = narrowToFloat(x, kTowardZero);
  return __moorea_to_half(as_float(as_uint(truncated) | ((double)truncated != x)));
}

#define DIRECTED(From)                                                                     \
  BUILTIN ushort __moorea_to_half(From x, int rounding) {                                  \
    if (__moorea_has_avx512 && sizeof x == sizeof(float) && rounding != kToNearest)        \
      return DIRECTED_INSTRUCTION(__moorea_half, (float)x, rounding);                      \
    const ushort nearest = __moorea_to_half(x);                                            \
    const From magnitude = (From)FABS(__moorea_from_half(nearest));                        \
    return nearest + roundingStep(rounding, x<0, magnitude> FABS(x), magnitude < FABS(x)); \
  }
DIRECTED(float)
DIRECTED(double)
