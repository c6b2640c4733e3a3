// cl_amd_media_ops and cl_amd_media_ops2.
#include "frontend/builtins/library.h"

HELPER uint byteOf(uint word, int index) { return word >> 8 * index & 0xff; }
HELPER uint distanceBetween(uint a, uint b) { return MAX(a, b) - MIN(a, b); }

BUILTIN uint amd_pack(float4 x) { return as_uint(convert_uchar4(convert_int4(x))); }
BUILTIN float amd_unpack0(uint word) { return byteOf(word, 0); }
BUILTIN float amd_unpack1(uint word) { return byteOf(word, 1); }
BUILTIN float amd_unpack2(uint word) { return byteOf(word, 2); }
BUILTIN float amd_unpack3(uint word) { return byteOf(word, 3); }

BUILTIN uint amd_bitalign(uint high, uint low, uint bits) { return __builtin_elementwise_fshr(high, low, bits); }
BUILTIN uint amd_bytealign(uint high, uint low, uint bytes) { return amd_bitalign(high, low, 8 * bytes); }
BUILTIN uint amd_bfm(uint width, uint offset) { return ((1u << width) - 1) << offset; }

// The mean of each pair of bytes, rounded up where that byte of `roundUp` is odd.
BUILTIN uint amd_lerp(uint a, uint b, uint roundUp) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f7f7f) + ((a ^ b) & roundUp & 0x01010101);
}

HELPER uint sumOfDistances(uint a, uint b, bool skipZeros) {
  uint sum = 0;
  UNROLLED for (int i = 0; i < 4; ++i) sum +=
      skipZeros && !byteOf(b, i) ? 0 : distanceBetween(byteOf(a, i), byteOf(b, i));
  return sum;
}

BUILTIN uint amd_sad(uint a, uint b, uint sum) { return sum + sumOfDistances(a, b, false); }
BUILTIN uint amd_msad(uint a, uint b, uint sum) { return sum + sumOfDistances(a, b, true); }
BUILTIN uint amd_sadhi(uint a, uint b, uint sum) { return sum + (amd_sad(a, b, 0) << 16); }
BUILTIN uint amd_sadd(uint a, uint b, uint sum) { return sum + distanceBetween(a, b); }

BUILTIN uint amd_sadw(uint a, uint b, uint sum) {
  return sum + distanceBetween(a & 0xffff, b & 0xffff) + distanceBetween(a >> 16, b >> 16);
}

BUILTIN uint amd_sad4(uint4 a, uint4 b, uint sum) {
  UNROLLED for (int i = 0; i < 4; ++i) sum = amd_sad(a[i], b[i], sum);
  return sum;
}

#define QUAD(name, single)                                                                         \
  BUILTIN ulong name(ulong window, uint pattern, ulong sums) {                                     \
    ulong result = 0;                                                                              \
    UNROLLED for (int i = 0; i < 4; ++i) result |=                                                 \
        (ulong)(ushort)single((uint)(window >> 8 * i), pattern, (uint)(sums >> 16 * i)) << 16 * i; \
    return result;                                                                                 \
  }
QUAD(amd_qsad, amd_sad)
QUAD(amd_mqsad, amd_msad)

#define BIT_FIELD(Type)                                                          \
  BUILTIN Type amd_bfe(Type word, uint offset, uint width) {                     \
    return width % 32 == 0 ? 0 : word >> offset << (32 - width) >> (32 - width); \
  }
BIT_FIELD(int)
BIT_FIELD(uint)

#define OF_THREE(Type, least, most)                                               \
  BUILTIN Type amd_min3(Type a, Type b, Type c) { return least(least(a, b), c); } \
  BUILTIN Type amd_max3(Type a, Type b, Type c) { return most(most(a, b), c); }   \
  BUILTIN Type amd_median3(Type a, Type b, Type c) { return most(least(a, b), least(most(a, b), c)); }
OF_THREE(int, MIN, MAX)
OF_THREE(uint, MIN, MAX)
OF_THREE(float, fmin, fmax)
