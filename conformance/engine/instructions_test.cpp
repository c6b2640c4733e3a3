// Runs instructions through inline assembly, on edges and random values, against the manual's formulas.
#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <random>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

using u32 = uint32_t;
using u64 = uint64_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;
using half = _Float16;

constexpr size_t kItems = 4096;

template <class T>
T fromBits(u64 bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
u64 toBits(T value) {
  u64 bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

template <class T>
constexpr bool kIsFloat = std::is_floating_point_v<T> || std::is_same_v<T, half>;

template <class T>
u64 sample(std::mt19937_64& random) {
  constexpr double kFloats[] = {0,      0.5,     1,        1.5,      2.5,     255.5,     65504,    0x1p31,
                                0x1p32, 0x1p-24, 0x1p-126, 0x1p-149, 0x1p127, 0x1p-1074, INFINITY, NAN};
  constexpr u64 kIntegers[] = {0,      1,      7,        12,        31,         32,         63,
                               0x7fff, 0x8000, 0x800000, INT32_MAX, 1ULL << 31, UINT32_MAX, INT64_MAX};
  const u64 choice = random();
  if constexpr (kIsFloat<T>) {
    const double value =
        choice % 4 == 0 ? kFloats[random() % std::size(kFloats)] : static_cast<i32>(random()) * 0x1p-26;
    const T any = fromBits<T>(random());
    return toBits(
        choice % 4 == 1 && !std::isnan(static_cast<double>(any)) ? any : static_cast<T>(choice & 16 ? -value : value));
  } else {
    const u64 edge = kIntegers[random() % std::size(kIntegers)];
    return choice % 2 ? random() : choice & 16 ? -edge : edge;
  }
}

/// %0 is the result, and %1 to %3 are the sources. All are vector registers.
struct Case {
  template <class Result, class A, class B = u32, class C = u32>
  void describe(int ulps) {
    sizes = {sizeof(Result), sizeof(A), sizeof(B), sizeof(C)};
    samplers = {sample<A>, sample<B>, sample<C>};
    tolerance = ulps;
    if constexpr (kIsFloat<Result>)
      isNan = [](u64 bits) { return std::isnan(static_cast<double>(fromBits<Result>(bits))); };
  }

  template <class Result, class... Sources>
  Case(std::string_view text, Result (*formula)(Sources...), int ulps = 0) : text(text) {
    describe<Result, Sources...>(ulps);
    expected = [formula](const u64* sources) {
      return std::apply([&](auto... values) { return toBits(formula(values...)); },
                        std::tuple{fromBits<Sources>(*sources++)...});
    };
  }

  bool accepts(u64 actual, u64 wanted) const {
    if (sizes[0] < 8) actual &= (u64{1} << 8 * sizes[0]) - 1;
    return (isNan && isNan(actual) && isNan(wanted)) ||
           std::max(actual, wanted) - std::min(actual, wanted) <= tolerance;
  }

  std::string_view text;
  std::array<size_t, 4> sizes{};
  std::array<u64 (*)(std::mt19937_64&), 3> samplers{};
  std::function<u64(const u64*)> expected;
  bool (*isNan)(u64) = nullptr;
  u64 tolerance = 0;
};

void check(const std::vector<Case>& cases) {
  std::string source;
  for (size_t i = 0; i < cases.size(); ++i) {
    const auto type = [&](size_t operand) { return cases[i].sizes[operand] == 8 ? "ulong" : "uint"; };
    source +=
        concat("kernel void k", i, "(global ulong* in, global ulong* out) { in += 3 * get_global_id(0); ", type(0),
               " r;", "__asm(\"", cases[i].text, R"(" : "=&v"(r) : "v"(()", type(1), R"()in[0]), "v"(()", type(2),
               R"()in[1]), "v"(()", type(3), R"()in[2]) : "vcc", "s20", "s21"); out[get_global_id(0)] = r; })", '\n');
  }
  Session cl;
  const Program program = cl.build(source);
  const Memory out = cl.zeros<u64>(kItems);
  std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed)
  for (size_t i = 0; i < cases.size(); ++i) {
    const Case& each = cases[i];
    const auto in = tabulate<u64>(3 * kItems, [&](size_t at) { return each.samplers[at % 3](random); });
    cl.run(cl.kernel(program, concat('k', i)), {kItems}, {64}, cl.upload(in), out);
    const std::vector<u64> actual = cl.download<u64>(out);
    size_t at = 0;
    while (at + 1 < kItems && each.accepts(actual[at], each.expected(&in[3 * at]))) ++at;
    const u64 wanted = each.expected(&in[3 * at]);
    expect(each.accepts(actual[at], wanted),
           concat(each.text, " of ", Hex{in[3 * at]}, ' ', Hex{in[3 * at + 1]}, ' ', Hex{in[3 * at + 2]}, " gives ",
                  Hex{actual[at]}, ", not ", Hex{wanted}));
  }
}

template <class T>
T saturate(double value) {
  return std::isnan(value) ? 0
                           : std::clamp<double>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

float flush(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value; }
float least(float a, float b) { return a == b ? (std::signbit(a) ? a : b) : std::fmin(a, b); }
float unit(float value) { return value > 0 ? std::min(value, 1.0F) : 0; }
u32 byteOf(u64 value, u32 index) { return value >> 8 * index & 0xff; }
u32 pack(u32 low, u32 high) { return (low & 0xffff) | high << 16; }
half halfOf(u32 pair, int index) { return fromBits<half>(pair >> 16 * index); }

template <class T>
T mantissa(T value) {
  int exponent = 0;
  return std::frexp(value, &exponent);
}

u32 permute(u32 a, u32 b, u32 selectors) {
  const u64 bytes = u64{a} << 32 | b;
  u32 result = 0;
  for (u32 i = 0; i < 4; ++i) {
    const u32 s = byteOf(selectors, i) & 15;
    result |= (s < 8     ? byteOf(bytes, s)
               : s < 12  ? (byteOf(bytes, 2 * (s - 8) + 1) >> 7) * 255
               : s == 12 ? 0
                         : 255)
              << 8 * i;
  }
  return result;
}

u32 sumOfDifferences(u32 a, u32 b, u32 sum) {
  for (u32 i = 0; i < 4; ++i) sum += std::abs(static_cast<i32>(byteOf(a, i) - byteOf(b, i)));
  return sum;
}

template <class T>
u32 isOfClass(T value, u32 classes) {
  const int kind = std::fpclassify(value);
  const int rank = kind == FP_ZERO ? 0 : kind == FP_SUBNORMAL ? 1 : kind == FP_NORMAL ? 2 : 3;
  return classes >> (kind == FP_NAN ? 1 : std::signbit(value) ? 5 - rank : 6 + rank) & 1;
}

#define AS_NUMBER "\\n v_cndmask_b32 %0, 0, 1, vcc"

TEST_CASE("integer instructions", "[kernel]") {
  check({
      {"v_subrev_u32 %0, %1, %2", +[](u32 a, u32 b) { return b - a; }},
      {"v_add_u32 %0, %1, %2 clamp", +[](u32 a, u32 b) { return saturate<u32>(1.0 * a + b); }},
      {"v_sub_i32 %0, %1, %2 clamp", +[](i32 a, i32 b) { return saturate<i32>(1.0 * a - b); }},
      {"v_add_i16 %0, %1, %2 clamp", +[](i16 a, i16 b) { return saturate<i16>(a + b); }},
      {"v_sub_co_u32 %0, vcc, %1, %2\\n v_subb_co_u32 %0, vcc, %3, %1, vcc" AS_NUMBER,
       +[](u32 a, u32 b, u32 c) -> u32 { return c < u64{a} + (a < b); }},
      {"v_add_co_u32 %0, vcc, %1, %2\\n v_addc_co_u32 %0, vcc, %3, %1, vcc" AS_NUMBER,
       +[](u32 a, u32 b, u32 c) -> u32 { return (((u64{a} + b) >> 32) + a + c) >> 32; }},
      {"v_mul_hi_i32 %0, %1, %2", +[](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; }},
      {"v_mul_hi_u32_u24 %0, %1, %2", +[](u32 a, u32 b) -> u32 { return u64{a & 0xffffff} * (b & 0xffffff) >> 32; }},
      {"v_mad_i32_i24 %0, %1, %2, %3",
       +[](i32 a, i32 b, i32 c) -> i32 { return i64{a << 8 >> 8} * (b << 8 >> 8) + c; }},
      {"v_mad_u64_u32 %0, vcc, %1, %2, %3", +[](u32 a, u32 b, u64 c) { return u64{a} * b + c; }},
      {"v_mad_i64_i32 %0, vcc, %1, %2, %3", +[](i32 a, i32 b, u64 c) { return i64{a} * b + c; }},
      {"v_lshlrev_b64 %0, %1, %2", +[](u32 n, u64 a) { return a << n % 64; }},
      {"v_lshrrev_b64 %0, %1, %2", +[](u32 n, u64 a) { return a >> n % 64; }},
      {"v_ashrrev_i64 %0, %1, %2", +[](u32 n, i64 a) { return a >> n % 64; }},
      {"v_ashrrev_i16 %0, %1, %2", +[](u32 n, i16 a) -> u32 { return a >> n % 16 & 0xffff; }},
      {"v_bfe_i32 %0, %1, %2, %3",
       +[](i32 a, u32 at, u32 n) -> i32 { return n % 32 ? i64{a} >> at % 32 << (64 - n % 32) >> (64 - n % 32) : 0; }},
      {"v_alignbyte_b32 %0, %1, %2, %3", +[](u32 a, u32 b, u32 n) -> u32 { return (u64{a} << 32 | b) >> n % 4 * 8; }},
      {"v_and_b32 %0, 0xf0f0f0f, %3\\n v_perm_b32 %0, %1, %2, %0", permute},
      {"v_sad_u8 %0, %1, %2, %3", sumOfDifferences},
      {"v_ffbh_i32 %0, %1", +[](i32 a) { return a == 0 || a == -1 ? -1 : std::countl_zero<u32>(a < 0 ? ~a : a); }},
      {"v_ffbl_b32 %0, %1", +[](u32 a) { return a ? std::countr_zero(a) : -1; }},
      {"v_med3_i32 %0, %1, %2, %3", +[](i32 a, i32 b, i32 c) { return std::clamp(c, std::min(a, b), std::max(a, b)); }},
      {"v_cmp_ge_i64 vcc, %1, %2" AS_NUMBER, +[](i64 a, i64 b) -> u32 { return a >= b; }},
      {"v_cmp_gt_i16 vcc, %1, %2" AS_NUMBER, +[](i16 a, i16 b) -> u32 { return a > b; }},
      {"s_mov_b64 s[20:21], exec\\n v_mov_b32 %0, 0\\n v_cmpx_lt_u32 vcc, %1, %2\\n v_mov_b32 %0, %3\\n s_mov_b64 "
       "exec, s[20:21]",
       +[](u32 a, u32 b, u32 c) { return a < b ? c : 0; }},
  });
}

TEST_CASE("floating-point instructions", "[kernel]") {
  check({
      {"v_fma_f32 %0, -%1, |%2|, -|%3|",
       +[](float a, float b, float c) { return std::fma(-a, std::abs(b), -std::abs(c)); }},
      {"v_mad_f32 %0, %1, %2, %3",
       +[](float a, float b, float c) { return flush(flush(flush(a) * flush(b)) + flush(c)); }},
      {"v_madak_f32 %0, %1, %2, 0x40400000", +[](float a, float b) { return flush(flush(a) * flush(b)) + 3; }},
      {"v_mul_legacy_f32 %0, %1, %2", +[](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }},
      {"v_add_f32 %0, %1, %2 clamp", +[](float a, float b) { return unit(a + b); }},
      {"v_min_f32 %0, %1, %2", least},
      {"v_max_f32 %0, %1, %2", +[](float a, float b) { return -least(-a, -b); }},
      {"v_med3_f32 %0, %1, %2, %3",
       +[](float a, float b, float c) {
         if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return least(least(a, b), c);
         return -least(-least(a, b), -least(-least(-a, -b), c));
       }},
      {"v_fract_f32 %0, %1", +[](float a) { return std::min(a - std::floor(a), 0x1.fffffep-1F); }},
      {"v_rndne_f64 %0, %1", +[](double a) { return std::nearbyint(a); }},
      {"v_add_f64 %0, -%1, %2", +[](double a, double b) { return b - a; }},
      {"v_mul_f64 %0, |%1|, 0.15915494309189532", +[](double a) { return std::abs(a) * 0.15915494309189532; }},
      {"v_bfe_i32 %0, %2, 0, 10\\n v_ldexp_f32 %0, %1, %0",
       +[](float a, i32 n) { return std::ldexp(a, n << 22 >> 22); }},
      {"v_ldexp_f64 %0, %1, %2", +[](double a, i32 n) { return std::ldexp(a, n); }},
      {"v_frexp_mant_f32 %0, %1", mantissa<float>},
      {"v_frexp_mant_f64 %0, %1", mantissa<double>},
      {"v_frexp_exp_i32_f64 %0, %1", +[](double a) { return a != 0 && std::isfinite(a) ? std::ilogb(a) + 1 : 0; }},
      {"v_cmp_class_f32 vcc, %1, %2" AS_NUMBER, isOfClass<float>},
      {"v_cmp_class_f64 vcc, %1, %2" AS_NUMBER, isOfClass<double>},
      {"v_cmp_nge_f32 vcc, %1, %2" AS_NUMBER, +[](float a, float b) -> u32 { return !(a >= b); }},
      {"v_cmp_nlg_f64 vcc, %1, %2" AS_NUMBER, +[](double a, double b) -> u32 { return !std::islessgreater(a, b); }},
      {"v_cvt_i32_f32 %0, %1", +[](float a) { return saturate<i32>(a); }},
      {"v_cvt_u32_f32 %0, %1", +[](float a) { return saturate<u32>(a); }},
      {"v_cvt_u32_f64 %0, %1", +[](double a) { return saturate<u32>(a); }},
      {"v_cvt_rpi_i32_f32 %0, %1", +[](float a) { return saturate<i32>(std::floor(a + 0.5)); }},
      {"v_cvt_f16_f32 %0, %1", +[](float a) { return static_cast<half>(a); }},
      {"v_fma_f16 %0, %1, %2, %3", +[](half a, half b, half c) { return static_cast<half>(std::fmal(a, b, c)); }},
      {"v_rcp_f32 %0, %1", +[](float a) { return flush(1 / flush(a)); }, 1},
      {"v_rsq_f32 %0, %1", +[](float a) -> float { return 1 / std::sqrt(1.0 * flush(a)); }, 1},
      {"v_exp_f32 %0, %1", +[](float a) { return flush(std::exp2(1.0 * a)); }, 1},
      {"v_log_f32 %0, %1", +[](float a) -> float { return std::log2(1.0 * flush(a)); }, 1},
      {"v_mul_f32 %0, 0.5, %1 clamp\\n v_sin_f32 %0, %0",
       +[](float a) -> float {
         return unit(a / 2) == 0.5F || a >= 2 ? 0 : std::sin(2 * std::numbers::pi * unit(a / 2));
       },
       1},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\\n v_mul_f32 %0, %1, 4.0\\n s_setreg_imm32_b32 "
       "hwreg(HW_REG_MODE, 4, 2), 3",
       +[](float a) { return flush(a) * 4; }},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\\n v_mul_f64 %0, %1, 4.0\\n s_setreg_imm32_b32 "
       "hwreg(HW_REG_MODE, 4, 2), 3",
       +[](double a) { return a * 4; }},
      {"s_setreg_imm32_b32 hwreg(HW_REG_MODE, 0, 2), 2\\n v_cvt_f32_i32 %0, %1\\n s_setreg_imm32_b32 "
       "hwreg(HW_REG_MODE, 0, 2), 0",
       +[](i32 a) {
         return static_cast<float>(a) > 1.0 * a ? std::nextafter(static_cast<float>(a), -INFINITY)
                                                : static_cast<float>(a);
       }},
  });
}

// The instructions of a division in an order of their own, which the translator does not know as one.
TEST_CASE("the steps of division round correctly over the whole range", "[kernel][portable]") {
  Session cl;
  const Program program = cl.build(R"(
    #define STEPS(T, suffix) T steps##suffix(T a, T b) { \
      bool unused, scaled; \
      T d = __builtin_amdgcn_div_scale##suffix(a, b, false, &unused), n = __builtin_amdgcn_div_scale##suffix(a, b, true, &scaled); \
      T r = __builtin_amdgcn_rcp##suffix(d); \
      for (int i = 0; i < 3; ++i) r = fma(fma(-d, r, 1), r, r); \
      T q = n * r; \
      q = fma(fma(-d, q, n), r, q); \
      return __builtin_amdgcn_div_fixup##suffix(__builtin_amdgcn_div_fmas##suffix(fma(-d, q, n), r, q, scaled), b, a); }
    STEPS(float, f) STEPS(double, )
    kernel void floats(global float2* io) { float2 x = io[get_global_id(0)]; io[get_global_id(0)] = (float2)(stepsf(x.x, x.y), x.x / x.y); }
    kernel void doubles(global double2* io) { double2 x = io[get_global_id(0)]; io[get_global_id(0)] = (double2)(steps(x.x, x.y), x.x / x.y); })",
                                   "-cl-fp32-correctly-rounded-divide-sqrt");
  const auto run = [&]<class T>(const char* name, T) {
    std::mt19937_64 random;  // NOLINT(bugprone-random-generator-seed)
    const auto in = tabulate<T>(1 << 17, [&](size_t) { return fromBits<T>(sample<T>(random)); });
    const Memory io = cl.upload(in);
    cl.run(cl.kernel(program, name), {in.size() / 2}, {}, io);
    const auto plainNan = [](T value) { return std::isnan(value) ? NAN : value; };
    const std::vector<T> out = cl.download<T>(io);
    expectSame(tabulate<T>(in.size(), [&](size_t i) { return plainNan(out[i]); }),
               tabulate<T>(in.size(), [&](size_t i) { return plainNan(in[i & ~1UL] / in[i | 1]); }));
  };
  run("floats", 0.0F);
  run("doubles", 0.0);
}

TEST_CASE("parts of registers", "[kernel]") {
  check({
      {"v_add_u32_sdwa %0, sext(%1), %2 src0_sel:BYTE_2 src1_sel:WORD_1",
       +[](u32 a, u32 b) { return static_cast<int8_t>(a >> 16) + (b >> 16); }},
      {"v_mov_b32 %0, %3\\n v_xor_b32_sdwa %0, %1, %2 dst_sel:BYTE_1 dst_unused:UNUSED_PRESERVE",
       +[](u32 a, u32 b, u32 c) { return (c & ~0xff00U) | byteOf(a ^ b, 0) << 8; }},
      {"v_mov_b32_sdwa %0, %1 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT",
       +[](u32 a) { return static_cast<int8_t>(a) * 256; }},
      {"v_cmp_lt_u16_sdwa vcc, %1, %2 src0_sel:BYTE_3 src1_sel:BYTE_0" AS_NUMBER,
       +[](u32 a, u32 b) -> u32 { return a >> 24 < b % 256; }},
      {"v_mov_b32 %0, %3\\n v_mad_u16 %0, %1, %2, %3 op_sel:[1,0,0,1]",
       +[](u32 a, u32 b, u32 c) { return pack(c, (a >> 16) * b + c); }},
      {"v_pk_sub_i16 %0, %1, %2 op_sel:[1,0] op_sel_hi:[0,1]",
       +[](u32 a, u32 b) { return pack((a >> 16) - b, a - (b >> 16)); }},
      {"v_pk_add_u16 %0, %1, 3 op_sel_hi:[1,0]", +[](u32 a) { return pack(a + 3, (a >> 16) + 3); }},
      {"v_pk_mul_f16 %0, %1, %2 neg_hi:[1,0]\\n v_lshrrev_b32 %0, 16, %0",
       +[](u32 a, u32 b) -> half { return -halfOf(a, 1) * halfOf(b, 1); }},
      {"v_mad_mix_f32 %0, %1, |%2|, %3 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
       +[](u32 a, u32 b, float c) {
         return flush(static_cast<float>(halfOf(a, 1)) * std::abs(static_cast<float>(halfOf(b, 0))) + flush(c));
       }},
      {"v_cvt_pk_i16_i32 %0, %1, %2", +[](i32 a, i32 b) { return pack(saturate<i16>(a), saturate<i16>(b)); }},
  });
}

TEST_CASE("lanes read each other", "[kernel]") {
  // Lane l holds 100 + l in %1 and 4 * (5 * l % 64) in %2, and the result starts as 7.
  const std::vector<std::pair<std::string_view, u32 (*)(u32)>> cases = {
      {"v_mov_b32_dpp %0, %1 quad_perm:[3,2,1,0]", [](u32 l) { return 100 + (l ^ 3); }},
      {"v_mov_b32_dpp %0, %1 row_shr:3", [](u32 l) { return l % 16 < 3 ? 7 : 97 + l; }},
      {"v_mov_b32_dpp %0, %1 row_shl:1 bound_ctrl:1", [](u32 l) { return l % 16 == 15 ? 0 : 101 + l; }},
      {"v_mov_b32_dpp %0, %1 row_ror:2 bank_mask:0x1",
       [](u32 l) { return l % 16 < 4 ? 100 + l / 16 * 16 + (l + 14) % 16 : 7; }},
      {"v_mov_b32_dpp %0, %1 wave_rol:1", [](u32 l) { return 100 + (l + 1) % 64; }},
      {"v_add_u32_dpp %0, %1, %1 row_bcast:15 row_mask:0xa", [](u32 l) { return l & 16 ? 199 + l + l / 16 * 16 : 7; }},
      {"ds_swizzle_b32 %0, %1 offset:swizzle(SWAP,4)", [](u32 l) { return 100 + (l ^ 4); }},
      {"ds_bpermute_b32 %0, %2, %1 offset:4", [](u32 l) { return 100 + (5 * l + 1) % 64; }},
      {"ds_permute_b32 %0, %2, %1", [](u32 l) { return 100 + 13 * l % 64; }},
      {"v_readlane_b32 s20, %1, 9\\n v_writelane_b32 %0, s20, 40", [](u32 l) { return l == 40 ? 109U : 7U; }},
      {"v_mbcnt_lo_u32_b32 %0, 5, %0\\n v_mbcnt_hi_u32_b32 %0, -1, %0",
       [](u32 l) { return 7 + (l > 0) + (l > 2) + std::max(l, 32U) - 32; }},
  };
  std::string source = "kernel void k(global uint* out) { uint l = get_local_id(0), r;\n";
  for (size_t i = 0; i < cases.size(); ++i) {
    source += concat("r = 7; __asm volatile(\"", cases[i].first,
                     R"(\n s_waitcnt 0" : "+v"(r) : "v"(100 + l), "v"(5 * l % 64 * 4) : "s20");)", "out[", 64 * i,
                     " + l] = r;\n");
  }
  Session cl;
  const Memory out = cl.zeros<u32>(64 * cases.size());
  cl.run(cl.kernel(source + "}"), {64}, {64}, out);
  expectSame(cl.download<u32>(out),
             tabulate<u32>(64 * cases.size(), [&](size_t i) { return cases[i / 64].second(i % 64); }));
}

}  // namespace
}  // namespace moorea::test
