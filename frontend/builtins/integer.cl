// The integer builtins, for the scalar type T.
#include "frontend/builtins/type.h"

BUILTIN T min(T x, T y) { return MIN(x, y); }
BUILTIN T max(T x, T y) { return MAX(x, y); }
BUILTIN T clamp(T x, T low, T high) { return MIN(MAX(x, low), high); }
BUILTIN UNSIGNED abs(T x) { return x > 0 || !IS_SIGNED ? x : -x; }
BUILTIN UNSIGNED abs_diff(T x, T y) { return MAX(x, y) - MIN(x, y); }
BUILTIN T add_sat(T x, T y) { return __builtin_elementwise_add_sat(x, y); }
BUILTIN T sub_sat(T x, T y) { return __builtin_elementwise_sub_sat(x, y); }
BUILTIN T hadd(T x, T y) { return (x & y) + ((x ^ y) >> 1); }
BUILTIN T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> 1); }
BUILTIN T clz(T x) { return __builtin_elementwise_clzg(x, (T)BITS); }
BUILTIN T ctz(T x) { return __builtin_elementwise_ctzg(x, (T)BITS); }
BUILTIN T popcount(T x) { return __builtin_elementwise_popcount(x); }
BUILTIN T rotate(T x, T count) { return __builtin_elementwise_fshl(x, x, count); }

BUILTIN T bit_reverse(T x) { return __builtin_elementwise_bitreverse(x); }

// Shift counts wrap, so a field of no bits is a case of its own.
HELPER UNSIGNED lowBits(uint count) { return count == 0 ? 0 : (UNSIGNED)-1 >> (BITS - count); }

BUILTIN T bitfield_insert(T base, T field, uint offset, uint count) {
  return base ^ ((base ^ field << offset) & lowBits(count) << offset);
}

BUILTIN UNSIGNED bitfield_extract_unsigned(T base, uint offset, uint count) {
  return (UNSIGNED)base >> offset & lowBits(count);
}

BUILTIN SIGNED bitfield_extract_signed(T base, uint offset, uint count) {
  return count == 0 ? 0 : (SIGNED)(base << (BITS - offset - count)) >> (BITS - count);
}

#if BITS < 64
#define WIDER_char short
#define WIDER_uchar ushort
#define WIDER_short int
#define WIDER_ushort uint
#define WIDER_int long
#define WIDER_uint ulong
typedef JOIN(WIDER_, T) Wider;

BUILTIN Wider upsample(T high, UNSIGNED low) { return (Wider)high << BITS | low; }
BUILTIN T mul_hi(T x, T y) { return (Wider)x * y >> BITS; }
BUILTIN T mad_sat(T x, T y, T z) { return MIN(MAX((Wider)((Wider)x * y + z), (Wider)T_MIN), (Wider)T_MAX); }
#else
// In 32-bit pieces, since neither GPUs nor vector units have a 128-bit product.
BUILTIN T mul_hi(T x, T y) {
  const ulong xLow = (uint)x, xHigh = (ulong)x >> 32, yLow = (uint)y, yHigh = (ulong)y >> 32;
  const ulong first = xHigh * yLow + (xLow * yLow >> 32);
  const ulong second = xLow * yHigh + (uint)first;
  const ulong high = xHigh * yHigh + (first >> 32) + (second >> 32);
  return IS_SIGNED ? high - (x >> 63 & y) - (y >> 63 & x) : high;
}

BUILTIN T mad_sat(T x, T y, T z) {
  const T low = x * y + z;
  const T high = mul_hi(x, y) + (IS_SIGNED ? z >> 63 : 0) + ((ulong)low < (ulong)z);
  const bool fits = high == (IS_SIGNED ? low >> 63 : 0);
  return fits ? low : IS_SIGNED && (long)high < 0 ? T_MIN : T_MAX;
}
#endif

BUILTIN T mad_hi(T x, T y, T z) { return mul_hi(x, y) + z; }

#if BITS == 32
#ifdef __AMDGCN__
// Narrowing the operands selects the 24-bit multiplier, which is four times as fast as the full one.
BUILTIN T mul24(T x, T y) { return (x << 8 >> 8) * (y << 8 >> 8); }
#else
BUILTIN T mul24(T x, T y) { return x * y; }
#endif
BUILTIN T mad24(T x, T y, T z) { return mul24(x, y) + z; }
#endif
