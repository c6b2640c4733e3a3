// Conversions between the types of lanes, and packing.
#include "device/engine/simd/floats.h"

namespace moorea::engine {
namespace {

template <class V>
MOOREA_INLINE U32 pack(V low, V high) {
  return (as<U32>(low) & 0xffff) | as<U32>(high) << 16;
}

MOOREA_INLINE I32 toShort(I32 value) { return clamp(value, -0x8000, 0x7fff); }

MOOREA_INLINE I32 signedNormalized(F32 value) {
  return convert<I32>(nearestInteger(copySign(clampToUnit(abs(value)), value) * 32767));
}

MOOREA_INLINE U32 unsignedNormalized(F32 value) { return convert<U32>(nearestInteger(clampToUnit(value) * 65535)); }

MOOREA_INLINE U32 toHalfTowardZero(F32 value) {
  const U32 nearest = toHalf(value);
  return select(abs(fromHalf(nearest)) > abs(value), nearest - 1, nearest);
}

MOOREA_INLINE U32 insertByte(F32 value, U32 place, U32 into) {
  const U32 shift = (place & 3) * 8;
  return (into & ~(U32(0xff) << shift)) | min(toInteger<U32>(nearestInteger(value)), 0xff) << shift;
}

/// Rounds halves up. Adding 0.5 first would round twice.
MOOREA_INLINE I32 roundHalfUp(F32 value) {
  const F32 below = __builtin_elementwise_floor(value);
  return toInteger<I32>(select(value - below >= 0.5F, below + 1, below));
}

template <class To>
constexpr auto kConvert = [](auto a) { return convert<To>(a); };
template <class To>
constexpr auto kToInteger = [](auto a) { return toInteger<To>(a); };
template <unsigned Byte>
constexpr auto kFromByte = [](I32 a) { return convert<F32>(a >> 8 * Byte & 0xff); };
constexpr auto kPackSignedNormalized = [](F32 a, F32 b) { return pack(signedNormalized(a), signedNormalized(b)); };
constexpr auto kPackUnsignedNormalized = [](F32 a, F32 b) {
  return pack(unsignedNormalized(a), unsignedNormalized(b));
};

constexpr Row kRows[] = {
    frequent<F32(I32)>("v_cvt_f32_i32", kConvert<F32>),
    frequent<F32(U32)>("v_cvt_f32_u32", kConvert<F32>),
    common<I32(F32)>("v_cvt_i32_f32", kToInteger<I32>),
    common<U32(F32)>("v_cvt_u32_f32", kToInteger<U32>),
    rare<I32(F32)>("v_cvt_flr_i32_f32", [](F32 a) { return toInteger<I32>(__builtin_elementwise_floor(a)); }),
    rare<I32(F32)>("v_cvt_rpi_i32_f32", [](F32 a) { return roundHalfUp(a); }),
    common<F32(I32)>("v_cvt_f32_ubyte0", kFromByte<0>),
    common<F32(I32)>("v_cvt_f32_ubyte1", kFromByte<1>),
    common<F32(I32)>("v_cvt_f32_ubyte2", kFromByte<2>),
    common<F32(I32)>("v_cvt_f32_ubyte3", kFromByte<3>),
    rare<F32(I32)>("v_cvt_off_f32_i4", [](I32 a) { return convert<F32>(a << 28 >> 28) / 16; }),

    rare<F64(I32)>("v_cvt_f64_i32", kConvert<F64>),
    rare<F64(U32)>("v_cvt_f64_u32", kConvert<F64>),
    rare<F64(F32)>("v_cvt_f64_f32", kConvert<F64>),
    rare<I32(F64)>("v_cvt_i32_f64", kToInteger<I32>),
    rare<U32(F64)>("v_cvt_u32_f64", kToInteger<U32>),
    rare<F32(F64)>("v_cvt_f32_f64", kConvert<F32>),

    common<F16(F32)>("v_cvt_f16_f32", kConvert<F32>),
    common<F32(F16)>("v_cvt_f32_f16", kConvert<F32>),
    rare<F16(U16)>("v_cvt_f16_u16", kConvert<F32>),
    rare<F16(I16)>("v_cvt_f16_i16", kConvert<F32>),
    rare<U16(F16)>("v_cvt_u16_f16", [](F32 a) { return min(toInteger<U32>(a), 0xffff); }),
    rare<I16(F16)>("v_cvt_i16_f16", [](F32 a) { return toShort(toInteger<I32>(a)); }),
    rare<I16(F16)>("v_cvt_norm_i16_f16", [](F32 a) { return signedNormalized(a); }),
    rare<U16(F16)>("v_cvt_norm_u16_f16", [](F32 a) { return unsignedNormalized(a); }),

    common<U32(HalfBits, HalfBits)>("v_pack_b32_f16", [](U32 a, U32 b) { return pack(a, b); }),
    rare<U32(F32, F32)>("v_cvt_pkrtz_f16_f32",
                        [](F32 a, F32 b) { return pack(toHalfTowardZero(a), toHalfTowardZero(b)); }),
    rare<U32(F32, F32)>("v_cvt_pknorm_i16_f32", kPackSignedNormalized),
    rare<U32(F32, F32)>("v_cvt_pknorm_u16_f32", kPackUnsignedNormalized),
    rare<U32(F16, F16)>("v_cvt_pknorm_i16_f16", kPackSignedNormalized),
    rare<U32(F16, F16)>("v_cvt_pknorm_u16_f16", kPackUnsignedNormalized),
    rare<U32(U32, U32)>("v_cvt_pk_u16_u32", [](U32 a, U32 b) { return pack(min(a, 0xffff), min(b, 0xffff)); }),
    rare<U32(I32, I32)>("v_cvt_pk_i16_i32", [](I32 a, I32 b) { return pack(toShort(a), toShort(b)); }),
    rare<U32(F32, U32, U32)>("v_cvt_pk_u8_f32", [](auto... all) { return insertByte(all...); }),
    rare<I32(I32)>("v_sat_pk_u8_i16", [](I32 a) { return clamp(a << 16 >> 16, 0, 255) | clamp(a >> 16, 0, 255) << 8; }),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::conversions() {
  return kRows;
}

}  // namespace moorea::engine
