// Integer and bit arithmetic on lanes. A row named "... clamp" is its instruction with the clamp bit set.
#include "device/engine/simd/lanewise.h"

namespace moorea::engine {
namespace {

template <class V>
MOOREA_INLINE V low24(V value) {
  return value << 8 >> 8;
}

template <class V>
MOOREA_INLINE Wide multiplyWide(V a, V b) {
  // The even and the odd lanes each fill the processor's widening multiplier as they lie.
  using Pairs = Vector<std::conditional_t<std::is_same_v<V, I32>, i64, u64>, kChunkLanes / 2>;
  const U32 even = as<U32>((as<Pairs>(a) << 32 >> 32) * (as<Pairs>(b) << 32 >> 32));
  const U32 odd = as<U32>((as<Pairs>(a) >> 32) * (as<Pairs>(b) >> 32));
  return {shuffle<kChunkLanes, [](size_t i) { return i % 2 ? kChunkLanes + i - 1 : i; }>(even, odd),
          shuffle<kChunkLanes, [](size_t i) { return i % 2 ? kChunkLanes + i : i + 1; }>(even, odd)};
}

MOOREA_INLINE Wide add(Wide a, Wide b) {
  const U32 low = a.low + b.low;
  const U32 high = a.high + b.high;
  return {low, select(low < a.low, high + 1, high)};
}

using AddWide =
    Lanewise<Wide(U32, U32, U32, U32),
             decltype([](U32 a, U32 aHigh, U32 b, U32 bHigh) { return add({a, aHigh}, {b, bHigh}); }), Use::Frequent>;
constexpr u8 kScalarAddend = 0b1100;

/// Adds a scalar to a register pair in place. As a pointer steps through a loop, its high word seldom changes.
MOOREA_HANDLER advance(Wave& wave, const Op* op) {
  const u32 step = wave.get<u32>(op->src[2]);
  u32* low = wave.row(op->dst);
  Words<1> sums[kChunks];
  U32 highest = 0;
#pragma unroll
  for (unsigned chunk = 0; chunk < kChunks; ++chunk) {
    highest = __builtin_elementwise_max(highest, loadChunk(low, chunk));
    sums[chunk] = {loadChunk(low, chunk) + step};
  }
  if (wave.get<u32>(op->src[3]) != 0 || bitsOf(highest > ~step) != 0) [[unlikely]]
    [[clang::musttail]] return AddWide::run<kScalarAddend>(wave, op);
  writeResult<kChunks>(low, sums, activeLanes(wave, op));
  MOOREA_CONTINUE();
}

constexpr Row advanceRow() {
  Row row = AddWide::row("advance_wide");
  row.vectorSources = ~kScalarAddend & 0b1111;
  row.flexibleSources = 0;
  row.handlers = kHandlers<advance>;
  return row;
}

MOOREA_INLINE Flagged<U32> addWithCarry(U32 a, U32 b, Mask carry) {
  const U32 sum = select(carry, a + b + 1, a + b);
  return {sum, convert<Mask>(sum < a) | (carry & convert<Mask>(sum == a))};
}

MOOREA_INLINE Flagged<U32> subtractWithBorrow(U32 a, U32 b, Mask borrow) {
  return {select(borrow, a - b - 1, a - b), convert<Mask>(a < b) | (borrow & convert<Mask>(a == b))};
}

MOOREA_INLINE Flagged<Wide> multiplyAddUnsigned(U32 a, U32 b, Wide c) {
  const Wide sum = add(multiplyWide(a, b), c);
  return {sum, convert<Mask>((sum.high < c.high) | ((sum.high == c.high) & (sum.low < c.low)))};
}

/// The flag is bit 64 of the exact sum.
MOOREA_INLINE Flagged<Wide> multiplyAddSigned(I32 a, I32 b, I64 addend) {
  const Wide product = multiplyWide(a, b);
  const Wide c = split(addend);
  const Wide sum = add(product, c);
  return {sum, convert<Mask>(as<I32>((product.high & c.high) | ((product.high ^ c.high) & sum.high)) < 0)};
}

MOOREA_INLINE Wide shiftLeft(U32 count, Wide value) {
  const U32 low = value.low << (count & 31);
  const U32 high = __builtin_elementwise_fshl(value.high, value.low, count);
  const I32 far = (count & 32) != 0;
  return {select(far, U32(0), low), select(far, low, high)};
}

template <class V>
MOOREA_INLINE Wide shiftRight(U32 count, Wide value) {
  const U32 low = __builtin_elementwise_fshr(value.high, value.low, count);
  const U32 high = as<U32>(as<V>(value.high) >> as<V>(count & 31));
  const U32 fill = as<U32>(as<V>(value.high) >> 31 >> 1);
  const I32 far = (count & 32) != 0;
  return {select(far, high, low), select(far, fill, high)};
}

MOOREA_INLINE U32 lowBits(U32 count) { return (U32(1) << (count & 31)) - 1; }

MOOREA_INLINE I32 extractSigned(I32 value, I32 offset, I32 width) {
  const I32 unused = -width & 31;
  return select((width & 31) == 0, I32(0), value >> (offset & 31) << unused >> unused);
}

MOOREA_INLINE U32 leadingZeros(U32 value) { return __builtin_elementwise_clzg(value, U32(~0U)); }

MOOREA_INLINE U32 permuteBytes(U32 high, U32 low, U32 selectors) {
  U32 result = 0;
  for (u32 place = 0; place < 32; place += 8) {
    const U32 selector = selectors >> place & 0xff;
    const U32 byte = select((selector & 4) != 0, high, low) >> (selector & 3) * 8 & 0xff;
    const U32 sign = select((selector & 2) != 0, high, low) >> (15 + (selector & 1) * 16) & 1;
    const U32 special = select((selector > 12) | ((selector < 12) & (sign != 0)), U32(0xff), 0);
    result |= select(selector < 8, byte, special) << place;
  }
  return result;
}

template <class V>
MOOREA_INLINE V saturate16(V value) {
  return std::is_same_v<V, I32> ? clamp(value, -0x8000, 0x7fff) : min(value, 0xffff);
}

template <class V, class Long>
MOOREA_INLINE V saturatedMultiplyAdd(V a, V b, V c) {
  constexpr bool kSigned = std::is_same_v<V, I32>;
  const Long exact = convert<Long>(a) * convert<Long>(b) + convert<Long>(c);
  return convert<V>(clamp(exact, kSigned ? INT32_MIN : 0, kSigned ? i64{INT32_MAX} : i64{UINT32_MAX}));
}

constexpr auto kAdd = [](auto a, auto b) { return a + b; };
constexpr auto kSubtract = [](auto a, auto b) { return a - b; };
constexpr auto kMultiply = [](auto a, auto b) { return a * b; };
constexpr auto kMultiplyAdd = [](auto a, auto b, auto c) { return a * b + c; };
constexpr auto kAddSaturated = [](auto a, auto b) { return __builtin_elementwise_add_sat(a, b); };
constexpr auto kSubtractSaturated = [](auto a, auto b) { return __builtin_elementwise_sub_sat(a, b); };
constexpr auto kAddSaturated16 = [](auto a, auto b) { return saturate16(a + b); };
constexpr auto kMultiplyAddSaturated16 = [](auto a, auto b, auto c) { return saturate16(a * b + c); };
constexpr auto kMultiplyHigh = [](auto a, auto b) { return multiplyWide(a, b).high; };
constexpr auto kMultiply24 = [](auto a, auto b) { return low24(a) * low24(b); };
constexpr auto kMultiplyHigh24 = [](auto a, auto b) { return multiplyWide(low24(a), low24(b)).high; };
constexpr auto kMultiplyAdd24 = [](auto a, auto b, auto c) { return low24(a) * low24(b) + c; };
constexpr auto kMin = [](auto a, auto b) { return min(a, b); };
constexpr auto kMax = [](auto a, auto b) { return max(a, b); };
constexpr auto kMin3 = [](auto a, auto b, auto c) { return min(min(a, b), c); };
constexpr auto kMax3 = [](auto a, auto b, auto c) { return max(max(a, b), c); };
constexpr auto kMedian = [](auto a, auto b, auto c) { return max(min(a, b), min(max(a, b), c)); };
constexpr auto kShiftRight = [](auto count, auto value) { return value >> (count & 31); };
constexpr auto kShiftRight16 = [](auto count, auto value) { return value >> (count & 15); };

using Unary = U32(U32);
using Binary = U32(U32, U32);
using Ternary = U32(U32, U32, U32);
using SignedBinary = I32(I32, I32);
using SignedTernary = I32(I32, I32, I32);

constexpr Row kRows[] = {
    frequent<Unary>("v_mov_b32", [](U32 a) { return a; }),
    frequent<U32(U32, U32, Mask)>("v_cndmask_b32", [](U32 a, U32 b, Mask pick) { return select(pick, b, a); }),

    frequent<Binary>("v_add_u32", kAdd),
    frequent<Binary>("v_sub_u32", kSubtract),
    frequent<Ternary>("v_add3_u32", [](U32 a, U32 b, U32 c) { return a + b + c; }),
    frequent<Ternary>("v_xad_u32", [](U32 a, U32 b, U32 c) { return (a ^ b) + c; }),
    frequent<Ternary>("v_lshl_add_u32", [](U32 a, U32 n, U32 c) { return (a << (n & 31)) + c; }),
    frequent<Ternary>("v_add_lshl_u32", [](U32 a, U32 b, U32 n) { return (a + b) << (n & 31); }),
    frequent<Flagged<U32>(U32, U32)>("v_add_co_u32", [](U32 a, U32 b) { return addWithCarry(a, b, false); }),
    frequent<Flagged<U32>(U32, U32)>("v_sub_co_u32", [](U32 a, U32 b) { return subtractWithBorrow(a, b, false); }),
    frequent<Flagged<U32>(U32, U32, Mask)>("v_addc_co_u32", [](auto... all) { return addWithCarry(all...); }),
    frequent<Flagged<U32>(U32, U32, Mask)>("v_subb_co_u32", [](auto... all) { return subtractWithBorrow(all...); }),
    rare<Binary>("v_add_u32 clamp", kAddSaturated),
    rare<Binary>("v_sub_u32 clamp", kSubtractSaturated),
    rare<SignedBinary>("v_add_i32", kAdd),
    rare<SignedBinary>("v_sub_i32", kSubtract),
    rare<SignedBinary>("v_add_i32 clamp", kAddSaturated),
    rare<SignedBinary>("v_sub_i32 clamp", kSubtractSaturated),
    rare<Flagged<U32>(U32, U32)>(
        "v_add_co_u32 clamp",
        [](U32 a, U32 b) { return Flagged<U32>{kAddSaturated(a, b), addWithCarry(a, b, false).flag}; }),
    rare<Flagged<U32>(U32, U32)>(
        "v_sub_co_u32 clamp",
        [](U32 a, U32 b) { return Flagged<U32>{kSubtractSaturated(a, b), subtractWithBorrow(a, b, false).flag}; }),

    AddWide::row("add_wide"),
    advanceRow(),

    frequent<Ternary>("mad_low", kMultiplyAdd),
    frequent<Wide(U32, U32, Wide)>("mad_wide", [](U32 a, U32 b, Wide c) { return add(multiplyWide(a, b), c); }),
    frequent<Binary>("v_mul_lo_u32", kMultiply),
    frequent<Binary>("v_mul_hi_u32", kMultiplyHigh),
    common<U32(I32, I32)>("v_mul_hi_i32", kMultiplyHigh),
    frequent<Binary>("v_mul_u32_u24", kMultiply24),
    frequent<SignedBinary>("v_mul_i32_i24", kMultiply24),
    rare<Binary>("v_mul_hi_u32_u24", kMultiplyHigh24),
    rare<U32(I32, I32)>("v_mul_hi_i32_i24", kMultiplyHigh24),
    frequent<Ternary>("v_mad_u32_u24", kMultiplyAdd24),
    common<SignedTernary>("v_mad_i32_i24", kMultiplyAdd24),
    rare<Ternary>("v_mad_u32_u24 clamp",
                  [](U32 a, U32 b, U32 c) { return saturatedMultiplyAdd<U32, I64>(low24(a), low24(b), c); }),
    rare<SignedTernary>("v_mad_i32_i24 clamp",
                        [](I32 a, I32 b, I32 c) { return saturatedMultiplyAdd<I32, I64>(low24(a), low24(b), c); }),
    rare<U32(U16, U16, U32)>("v_mad_u32_u16", kMultiplyAdd),
    rare<I32(I16, I16, I32)>("v_mad_i32_i16", kMultiplyAdd),
    rare<Flagged<Wide>(U32, U32, Wide)>("v_mad_u64_u32", [](auto... all) { return multiplyAddUnsigned(all...); }),
    common<Flagged<Wide>(I32, I32, I64)>("v_mad_i64_i32", [](auto... all) { return multiplyAddSigned(all...); }),

    frequent<Binary>("v_min_u32", kMin),
    frequent<Binary>("v_max_u32", kMax),
    frequent<SignedBinary>("v_min_i32", kMin),
    frequent<SignedBinary>("v_max_i32", kMax),
    common<Ternary>("v_min3_u32", kMin3),
    common<Ternary>("v_max3_u32", kMax3),
    common<Ternary>("v_med3_u32", kMedian),
    common<SignedTernary>("v_min3_i32", kMin3),
    common<SignedTernary>("v_max3_i32", kMax3),
    frequent<SignedTernary>("v_med3_i32", kMedian),

    frequent<Binary>("v_and_b32", [](U32 a, U32 b) { return a & b; }),
    frequent<Binary>("v_or_b32", [](U32 a, U32 b) { return a | b; }),
    frequent<Binary>("v_xor_b32", [](U32 a, U32 b) { return a ^ b; }),
    common<Binary>("v_xnor_b32", [](U32 a, U32 b) { return ~(a ^ b); }),
    common<Ternary>("v_xor3_b32", [](U32 a, U32 b, U32 c) { return a ^ b ^ c; }),
    common<Unary>("v_not_b32", [](U32 a) { return ~a; }),
    frequent<Ternary>("v_bfi_b32", [](U32 mask, U32 a, U32 b) { return (mask & a) | (~mask & b); }),
    frequent<Ternary>("v_and_or_b32", [](U32 a, U32 b, U32 c) { return (a & b) | c; }),
    common<Ternary>("v_or3_b32", [](U32 a, U32 b, U32 c) { return a | b | c; }),
    frequent<Ternary>("v_lshl_or_b32", [](U32 a, U32 n, U32 c) { return a << (n & 31) | c; }),
    frequent<Binary>("v_lshlrev_b32", [](U32 count, U32 value) { return value << (count & 31); }),
    frequent<Binary>("v_lshrrev_b32", kShiftRight),
    frequent<SignedBinary>("v_ashrrev_i32", kShiftRight),
    frequent<Wide(U32, Wide)>("v_lshlrev_b64", [](U32 n, Wide a) { return shiftLeft(n, a); }),
    frequent<Wide(U32, Wide)>("v_lshrrev_b64", [](U32 n, Wide a) { return shiftRight<U32>(n, a); }),
    frequent<Wide(U32, Wide)>("v_ashrrev_i64", [](U32 n, Wide a) { return shiftRight<I32>(n, a); }),
    frequent<Ternary>("v_alignbit_b32", [](U32 a, U32 b, U32 n) { return __builtin_elementwise_fshr(a, b, n); }),
    common<Ternary>("v_alignbyte_b32", [](U32 a, U32 b, U32 n) { return __builtin_elementwise_fshr(a, b, n * 8); }),
    frequent<Ternary>("v_bfe_u32", [](U32 a, U32 offset, U32 width) { return a >> (offset & 31) & lowBits(width); }),
    frequent<SignedTernary>("v_bfe_i32", [](auto... all) { return extractSigned(all...); }),
    rare<Binary>("v_bfm_b32", [](U32 width, U32 offset) { return lowBits(width) << (offset & 31); }),
    rare<Ternary>("v_perm_b32", [](auto... all) { return permuteBytes(all...); }),
    rare<Unary>("v_bfrev_b32", [](U32 a) { return __builtin_elementwise_bitreverse(a); }),
    rare<Binary>("v_bcnt_u32_b32", [](U32 a, U32 b) { return __builtin_elementwise_popcount(a) + b; }),
    rare<Unary>("v_ffbh_u32", [](U32 a) { return leadingZeros(a); }),
    rare<U32(I32)>("v_ffbh_i32", [](I32 a) { return leadingZeros(as<U32>(a ^ a >> 31)); }),
    rare<Unary>("v_ffbl_b32", [](U32 a) { return __builtin_elementwise_ctzg(a, U32(~0U)); }),

    frequent<U16(U16, U16)>("v_add_u16", kAdd),
    common<U16(U16, U16)>("v_sub_u16", kSubtract),
    common<U16(U16, U16)>("v_mul_lo_u16", kMultiply),
    common<U16(U16, U16, U16)>("v_mad_u16", kMultiplyAdd),
    rare<I16(I16, I16)>("v_add_i16", kAdd),
    rare<I16(I16, I16)>("v_sub_i16", kSubtract),
    rare<I16(I16, I16, I16)>("v_mad_i16", kMultiplyAdd),
    rare<U16(U16, U16)>("v_add_u16 clamp", kAddSaturated16),
    rare<U16(U16, U16)>("v_sub_u16 clamp", kSubtractSaturated),
    rare<U16(U16, U16, U16)>("v_mad_u16 clamp", kMultiplyAddSaturated16),
    rare<I16(I16, I16)>("v_add_i16 clamp", kAddSaturated16),
    rare<I16(I16, I16)>("v_sub_i16 clamp", [](I32 a, I32 b) { return saturate16(a - b); }),
    rare<I16(I16, I16, I16)>("v_mad_i16 clamp", kMultiplyAddSaturated16),
    frequent<U16(U16, U16)>("v_lshlrev_b16", [](U32 count, U32 value) { return value << (count & 15); }),
    frequent<U16(U16, U16)>("v_lshrrev_b16", kShiftRight16),
    rare<I16(I16, I16)>("v_ashrrev_i16", kShiftRight16),
    rare<U16(U16, U16)>("v_min_u16", kMin),
    rare<U16(U16, U16)>("v_max_u16", kMax),
    rare<I16(I16, I16)>("v_min_i16", kMin),
    rare<I16(I16, I16)>("v_max_i16", kMax),
    rare<U16(U16, U16, U16)>("v_min3_u16", kMin3),
    rare<U16(U16, U16, U16)>("v_max3_u16", kMax3),
    rare<U16(U16, U16, U16)>("v_med3_u16", kMedian),
    rare<I16(I16, I16, I16)>("v_min3_i16", kMin3),
    rare<I16(I16, I16, I16)>("v_max3_i16", kMax3),
    rare<I16(I16, I16, I16)>("v_med3_i16", kMedian),
};

}  // namespace

template <>
Rows SimdRows<kLevel, kWidth>::integers() {
  return kRows;
}

}  // namespace moorea::engine
