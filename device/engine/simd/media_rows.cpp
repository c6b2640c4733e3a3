// Instructions for video, dot products and cube maps.
#include "device/engine/simd/floats.h"

namespace moorea::engine {
namespace {

MOOREA_INLINE U32 distance(U32 a, U32 b) { return max(a, b) - min(a, b); }

/// The sum of absolute differences of bytes. When masked, a zero in the reference counts for nothing.
template <bool Masked>
MOOREA_INLINE U32 byteDistances(U32 bytes, U32 reference) {
  U32 sum = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    const U32 wanted = reference >> shift & 0xff;
    const U32 part = distance(bytes >> shift & 0xff, wanted);
    sum += Masked ? select(wanted == 0, U32(0), part) : part;
  }
  return sum;
}

/// The same for the four bytes that start at byte `start` of eight.
template <bool Masked>
MOOREA_INLINE U32 windowDistances(Wide bytes, U32 reference, u32 start) {
  return byteDistances<Masked>(__builtin_elementwise_fshr(bytes.high, bytes.low, U32(8 * start)), reference);
}

template <bool Masked>
constexpr auto kPackedWindows = [](Wide bytes, U32 reference, Wide sums) {
  const auto pair = [&](u32 start, U32 old) {
    return ((windowDistances<Masked>(bytes, reference, start) + old) & 0xffff) |
           (windowDistances<Masked>(bytes, reference, start + 1) + (old >> 16)) << 16;
  };
  return Wide{pair(0, sums.low), pair(2, sums.high)};
};

constexpr auto kWindows = [](Wide bytes, U32 reference, Words<4> sums) {
  for (u32 start = 0; start < 4; ++start) sums.word[start] += windowDistances<true>(bytes, reference, start);
  return sums;
};

constexpr auto kAverageBytes = [](U32 a, U32 b, U32 roundUp) {
  return (a & b) + ((a ^ b) >> 1 & 0x7f7f'7f7f) + ((a ^ b) & roundUp & 0x0101'0101);
};

/// Chooses by the axis that a direction is closest to.
MOOREA_INLINE F32 byMajorAxis(F32 x, F32 y, F32 z, F32 forX, F32 forY, F32 forZ) {
  return select((abs(z) >= abs(x)) & (abs(z) >= abs(y)), forZ, select(abs(y) >= abs(x), forY, forX));
}

constexpr auto kCubeFace = [](F32 x, F32 y, F32 z) {
  return byMajorAxis(x, y, z, select(x < 0, F32(1), 0), select(y < 0, F32(3), 2), select(z < 0, F32(5), 4));
};
constexpr auto kCubeS = [](F32 x, F32 y, F32 z) {
  return byMajorAxis(x, y, z, select(x < 0, z, -z), x, select(z < 0, -x, x));
};
constexpr auto kCubeT = [](F32 x, F32 y, F32 z) { return byMajorAxis(x, y, z, -y, select(y < 0, -z, z), -y); };

/// The sum of `c` and the products of the parts of `a` and `b`, which are `Bits` wide.
template <int Bits, bool Saturates>
constexpr auto kDot = []<class V>(V a, V b, V c) {
  const auto part = [](V whole, int shift) { return convert<I64>(whole << shift >> (32 - Bits)); };
  I64 sum = convert<I64>(c);
  for (int shift = 0; shift < 32; shift += Bits) sum += part(a, shift) * part(b, shift);
  constexpr bool kSigned = std::is_same_v<V, I32>;
  return convert<V>(Saturates ? clamp(sum, kSigned ? INT32_MIN : 0, kSigned ? i64{INT32_MAX} : i64{UINT32_MAX}) : sum);
};

constexpr auto kDotOfHalves = [](U32 a, U32 b, F32 c) {
  return flush(fma(fromHalf(a), fromHalf(b), fma(fromHalf(a >> 16), fromHalf(b >> 16), flush(c))));
};

using Signed = I32(I32, I32, I32);
using Ternary = U32(U32, U32, U32);

constexpr Row kRows[] = {
    rare<Ternary>("v_lerp_u8", kAverageBytes),
    rare<Ternary>("v_sad_u8", [](U32 a, U32 b, U32 c) { return byteDistances<false>(a, b) + c; }),
    rare<Ternary>("v_sad_hi_u8", [](U32 a, U32 b, U32 c) { return (byteDistances<false>(a, b) << 16) + c; }),
    rare<Ternary>("v_msad_u8", [](U32 a, U32 b, U32 c) { return byteDistances<true>(a, b) + c; }),
    rare<Ternary>("v_sad_u16", [](U32 a, U32 b,
                                  U32 c) { return distance(a & 0xffff, b & 0xffff) + distance(a >> 16, b >> 16) + c; }),
    rare<Ternary>("v_sad_u32", [](U32 a, U32 b, U32 c) { return distance(a, b) + c; }),
    rare<Wide(Wide, U32, Wide)>("v_qsad_pk_u16_u8", kPackedWindows<false>),
    rare<Wide(Wide, U32, Wide)>("v_mqsad_pk_u16_u8", kPackedWindows<true>),
    rare<Words<4>(Wide, U32, Words<4>)>("v_mqsad_u32_u8", kWindows),
    rare<Signed>("v_dot2_i32_i16", kDot<16, false>),
    rare<Signed>("v_dot2_i32_i16 clamp", kDot<16, true>),
    rare<Ternary>("v_dot2_u32_u16", kDot<16, false>),
    rare<Ternary>("v_dot2_u32_u16 clamp", kDot<16, true>),
    rare<Signed>("v_dot4_i32_i8", kDot<8, false>),
    rare<Signed>("v_dot4_i32_i8 clamp", kDot<8, true>),
    rare<Ternary>("v_dot4_u32_u8", kDot<8, false>),
    rare<Ternary>("v_dot4_u32_u8 clamp", kDot<8, true>),
    rare<Signed>("v_dot8_i32_i4", kDot<4, false>),
    rare<Signed>("v_dot8_i32_i4 clamp", kDot<4, true>),
    rare<Ternary>("v_dot8_u32_u4", kDot<4, false>),
    rare<Ternary>("v_dot8_u32_u4 clamp", kDot<4, true>),
    rare<F32(U32, U32, F32)>("v_dot2_f32_f16", kDotOfHalves),
    rare<F32(F32, F32, F32)>("v_cubeid_f32", kCubeFace),
    rare<F32(F32, F32, F32)>("v_cubesc_f32", kCubeS),
    rare<F32(F32, F32, F32)>("v_cubetc_f32", kCubeT),
    rare<F32(F32, F32, F32)>("v_cubema_f32", [](F32 x, F32 y, F32 z) { return 2 * byMajorAxis(x, y, z, x, y, z); }),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::media() {
  return kRows;
}

}  // namespace moorea::engine
