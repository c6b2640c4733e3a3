// The scalar ALU. A row's operand types are those of its function.
#include <algorithm>
#include <bit>
#include <utility>

#include "device/engine/rows/branch.h"
#include "device/engine/rows/row_sets.h"

namespace moorea::engine {
namespace {

struct Scc {
  u32 value;
};

/// A result and the SCC that goes with it. A row that gives only SCC returns bool.
template <class T>
struct Flagged {
  T value;
  bool scc;
};

/// The same for EXEC, whose old value is kept.
template <class T>
struct Saving : Flagged<T> {
  T saved;
};

template <class T>
constexpr Type kTypeOf = sizeof(T) == 4 ? Type::B32 : (std::is_signed_v<T> ? Type::I64 : Type::B64);
template <class T>
constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;
template <class T>
constexpr Type kTypeOf<Saving<T>> = kTypeOf<T>;
template <>
constexpr Type kTypeOf<Scc> = Type::Scc;
template <>
constexpr Type kTypeOf<bool> = Type::None;

template <class Function, class = decltype(&Function::operator())>
struct ScalarRow;

template <class Function, class Result, class... Sources>
struct ScalarRow<Function, Result (Function::*)(Sources...) const> {
  static constexpr bool kSetsScc = std::is_same_v<Result, bool> || std::is_class_v<Result>;

  static constexpr bool kSaves = requires(Result result) { result.saved; };

  template <size_t... Index>
  static Result compute(Wave& wave, const Op* op, std::index_sequence<Index...>) {
    return Function()(wave.get<Sources>(op->src[Index])...);
  }

  static bool keep(Wave& wave, const Op* op, Result result) {
    if constexpr (std::is_same_v<Result, bool>) {
      return result;
    } else if constexpr (kSetsScc) {
      if constexpr (kSaves) wave.set(op->flag, result.saved);
      wave.set(op->dst, result.value);
      return result.scc;
    } else {
      wave.set(op->dst, result);
      return false;
    }
  }

  template <BranchOn When>
  static MOOREA_HANDLER run(Wave& wave, const Op* op) {
    const bool scc = keep(wave, op, compute(wave, op, std::index_sequence_for<Sources...>()));
    if (kSetsScc) wave.set<u32>(scalarOffset(kSccRegister), scc);
    if (When != BranchOn::Never && scc == (When == BranchOn::SccSet)) [[clang::musttail]]
      return takeBranch(wave, op);
    MOOREA_CONTINUE();
  }

  static constexpr Row row(std::string_view name) {
    Row row{.name = name, .result = kTypeOf<Result>, .sources = {kTypeOf<Sources>...}};
    if constexpr (kSetsScc) {
      row.traits = kWritesScc;
      row.handlers = kHandlers<run<BranchOn::Never>, run<BranchOn::SccClear>, run<BranchOn::SccSet>>;
    } else {
      row.handlers = kHandlers<run<BranchOn::Never>>;
    }
    if (kSaves) row.flag = row.result;
    return row;
  }
};

template <class Function>
constexpr Row scalar(std::string_view name, Function) {
  return ScalarRow<Function>::row(name);
}

template <class T>
constexpr Flagged<T> nonzero(T value) {
  return {value, value != 0};
}

template <class T, class Function>
constexpr Row logic(std::string_view name, Function) {
  return scalar(name, [](T a, T b) { return nonzero<T>(Function()(a, b)); });
}

template <class T, class Function>
constexpr Row savingExec(std::string_view name, Function) {
  return scalar(name, [](T a, T exec) { return Saving<T>{nonzero<T>(Function()(a, exec)), exec}; });
}

constexpr auto kAnd = [](auto a, auto b) { return a & b; };
constexpr auto kOr = [](auto a, auto b) { return a | b; };
constexpr auto kXor = [](auto a, auto b) { return a ^ b; };
constexpr auto kAndNot = [](auto a, auto b) { return a & ~b; };
constexpr auto kOrNot = [](auto a, auto b) { return a | ~b; };
constexpr auto kNotAnd = [](auto a, auto b) { return ~a & b; };
constexpr auto kNotOr = [](auto a, auto b) { return ~a | b; };
constexpr auto kNand = [](auto a, auto b) { return ~(a & b); };
constexpr auto kNor = [](auto a, auto b) { return ~(a | b); };
constexpr auto kXnor = [](auto a, auto b) { return ~(a ^ b); };

constexpr Flagged<u32> withCarry(u64 sum) { return {static_cast<u32>(sum), sum >> 32 != 0}; }
constexpr Flagged<i32> withOverflow(i64 sum) { return {static_cast<i32>(sum), sum != static_cast<i32>(sum)}; }

template <class T>
constexpr unsigned kBits = 8 * sizeof(T);

template <class T>
constexpr Flagged<T> extractField(T value, u32 control) {
  const unsigned offset = control & (kBits<T> - 1);
  const unsigned width = std::min(field(control, 22, 16), kBits<T>);
  if (width == 0) return {0, false};
  const unsigned unused = kBits<T> - width;
  return nonzero<T>(static_cast<T>(value >> offset << unused) >> unused);
}

template <class T>
constexpr i32 lowestBit(T value) {
  return value ? std::countr_zero(value) : -1;
}

template <class T>
constexpr i32 highestBit(T value) {
  return value ? std::countl_zero(value) : -1;
}

/// Bit 4n tells whether any bit of group n is set.
constexpr u64 anyInQuads(u64 value) { return (value | value >> 1 | value >> 2 | value >> 3) & 0x1111'1111'1111'1111; }

constexpr u64 quadMask(u64 value) {
  u64 mask = 0;
  for (unsigned quad = 0; quad < 16; ++quad) mask |= u64{bit(anyInQuads(value), 4 * quad)} << quad;
  return mask;
}

constexpr u64 doubleBits(u32 value) {
  u64 doubled = 0;
  for (unsigned i = 0; i < 32; ++i) doubled |= (u64{3} * bit(value, i)) << 2 * i;
  return doubled;
}

constexpr u32 magnitude(i32 value) { return value < 0 ? 0U - value : value; }

constexpr Row kRows[] = {
    scalar("s_mov_b32", [](u32 a) { return a; }),
    scalar("s_mov_b64", [](u64 a) { return a; }),
    scalar("s_cselect_b32", [](u32 a, u32 b, Scc scc) { return scc.value ? a : b; }),
    scalar("s_cselect_b64", [](u64 a, u64 b, Scc scc) { return scc.value ? a : b; }),
    scalar("is_zero", [](u32 low, u32 high) -> u32 { return (low | high) == 0; }),
    scalar("and_lanes_b32", [](u32 a, u32 b) { return a & b; }),
    scalar("and_lanes_b64", [](u64 a, u64 b) { return a & b; }),
    // Addresses wrap at 48 bits, and compilers count on it for negative offsets.
    scalar("buffer_base",
           [](u32 low, u32 high, u32 offset) { return inAperture(signedField(high, 15, 0), low) + offset; }),

    scalar("s_add_u32", [](u32 a, u32 b) { return withCarry(u64{a} + b); }),
    scalar("s_sub_u32", [](u32 a, u32 b) { return withCarry(u64{a} - b); }),
    scalar("s_addc_u32", [](u32 a, u32 b, Scc carry) { return withCarry(u64{a} + b + carry.value); }),
    scalar("s_subb_u32", [](u32 a, u32 b, Scc borrow) { return withCarry(u64{a} - b - borrow.value); }),
    scalar("s_add_i32", [](i32 a, i32 b) { return withOverflow(i64{a} + b); }),
    scalar("s_sub_i32", [](i32 a, i32 b) { return withOverflow(i64{a} - b); }),
    scalar("s_lshl1_add_u32", [](u32 a, u32 b) { return withCarry((u64{a} << 1) + b); }),
    scalar("s_lshl2_add_u32", [](u32 a, u32 b) { return withCarry((u64{a} << 2) + b); }),
    scalar("s_lshl3_add_u32", [](u32 a, u32 b) { return withCarry((u64{a} << 3) + b); }),
    scalar("s_lshl4_add_u32", [](u32 a, u32 b) { return withCarry((u64{a} << 4) + b); }),
    scalar("s_mul_i32", [](u32 a, u32 b) { return a * b; }),
    scalar("s_mul_hi_u32", [](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }),
    scalar("s_mul_hi_i32", [](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; }),
    scalar("s_abs_i32", [](i32 a) { return nonzero(magnitude(a)); }),
    scalar("s_absdiff_i32", [](u32 a, u32 b) { return nonzero(magnitude(a - b)); }),
    scalar("s_min_i32", [](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; }),
    scalar("s_min_u32", [](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; }),
    scalar("s_max_i32", [](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a > b}; }),
    scalar("s_max_u32", [](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a > b}; }),

    logic<u32>("s_and_b32", kAnd),
    logic<u64>("s_and_b64", kAnd),
    logic<u32>("s_or_b32", kOr),
    logic<u64>("s_or_b64", kOr),
    logic<u32>("s_xor_b32", kXor),
    logic<u64>("s_xor_b64", kXor),
    logic<u32>("s_andn2_b32", kAndNot),
    logic<u64>("s_andn2_b64", kAndNot),
    logic<u32>("s_orn2_b32", kOrNot),
    logic<u64>("s_orn2_b64", kOrNot),
    logic<u32>("s_nand_b32", kNand),
    logic<u64>("s_nand_b64", kNand),
    logic<u32>("s_nor_b32", kNor),
    logic<u64>("s_nor_b64", kNor),
    logic<u32>("s_xnor_b32", kXnor),
    logic<u64>("s_xnor_b64", kXnor),
    scalar("s_not_b32", [](u32 a) { return nonzero(~a); }),
    scalar("s_not_b64", [](u64 a) { return nonzero(~a); }),
    savingExec<u32>("s_and_saveexec_b32", kAnd),
    savingExec<u64>("s_and_saveexec_b64", kAnd),
    savingExec<u32>("s_or_saveexec_b32", kOr),
    savingExec<u64>("s_or_saveexec_b64", kOr),
    savingExec<u32>("s_xor_saveexec_b32", kXor),
    savingExec<u64>("s_xor_saveexec_b64", kXor),
    savingExec<u32>("s_andn2_saveexec_b32", kAndNot),
    savingExec<u64>("s_andn2_saveexec_b64", kAndNot),
    savingExec<u32>("s_orn2_saveexec_b32", kOrNot),
    savingExec<u64>("s_orn2_saveexec_b64", kOrNot),
    savingExec<u32>("s_andn1_saveexec_b32", kNotAnd),
    savingExec<u64>("s_andn1_saveexec_b64", kNotAnd),
    savingExec<u32>("s_orn1_saveexec_b32", kNotOr),
    savingExec<u64>("s_orn1_saveexec_b64", kNotOr),
    savingExec<u32>("s_nand_saveexec_b32", kNand),
    savingExec<u64>("s_nand_saveexec_b64", kNand),
    savingExec<u32>("s_nor_saveexec_b32", kNor),
    savingExec<u64>("s_nor_saveexec_b64", kNor),
    savingExec<u32>("s_xnor_saveexec_b32", kXnor),
    savingExec<u64>("s_xnor_saveexec_b64", kXnor),

    scalar("s_lshl_b32", [](u32 a, u32 n) { return nonzero(a << (n & 31)); }),
    scalar("s_lshl_b64", [](u64 a, u32 n) { return nonzero(a << (n & 63)); }),
    scalar("s_lshr_b32", [](u32 a, u32 n) { return nonzero(a >> (n & 31)); }),
    scalar("s_lshr_b64", [](u64 a, u32 n) { return nonzero(a >> (n & 63)); }),
    scalar("s_ashr_i32", [](i32 a, u32 n) { return nonzero(a >> (n & 31)); }),
    scalar("s_ashr_i64", [](i64 a, u32 n) { return nonzero(a >> (n & 63)); }),
    scalar("s_bfm_b32", [](u32 width, u32 at) { return ((1U << (width & 31)) - 1) << (at & 31); }),
    scalar("s_bfm_b64", [](u32 width, u32 at) { return ((u64{1} << (width & 63)) - 1) << (at & 63); }),
    scalar("s_bfe_u32", [](u32 a, u32 control) { return extractField(a, control); }),
    scalar("s_bfe_i32", [](i32 a, u32 control) { return extractField(a, control); }),
    scalar("s_bfe_u64", [](u64 a, u32 control) { return extractField(a, control); }),
    scalar("s_bfe_i64", [](i64 a, u32 control) { return extractField(a, control); }),
    scalar("s_bitset0_b32", [](u32 n, u32 old) { return old & ~(1U << (n & 31)); }),
    scalar("s_bitset0_b64", [](u32 n, u64 old) { return old & ~(u64{1} << (n & 63)); }),
    scalar("s_bitset1_b32", [](u32 n, u32 old) { return old | 1U << (n & 31); }),
    scalar("s_bitset1_b64", [](u32 n, u64 old) { return old | u64{1} << (n & 63); }),
    scalar("s_sext_i32_i8", [](u32 a) { return signedField(a, 7, 0); }),
    scalar("s_sext_i32_i16", [](u32 a) { return signedField(a, 15, 0); }),
    scalar("s_pack_ll_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | b << 16; }),
    scalar("s_pack_lh_b32_b16", [](u32 a, u32 b) { return (a & 0xffff) | (b & 0xffff'0000); }),
    scalar("s_pack_hh_b32_b16", [](u32 a, u32 b) { return a >> 16 | (b & 0xffff'0000); }),
    scalar("set_low_byte", [](u32 a, u32 old) { return (a & 0xff) | (old & ~0xffU); }),

    scalar("s_brev_b32", [](u32 a) -> u32 { return __builtin_bitreverse32(a); }),
    scalar("s_brev_b64", [](u64 a) -> u64 { return __builtin_bitreverse64(a); }),
    scalar("s_bcnt0_i32_b32", [](u32 a) { return nonzero(std::popcount(~a)); }),
    scalar("s_bcnt0_i32_b64", [](u64 a) { return nonzero(std::popcount(~a)); }),
    scalar("s_bcnt1_i32_b32", [](u32 a) { return nonzero(std::popcount(a)); }),
    scalar("s_bcnt1_i32_b64", [](u64 a) { return nonzero(std::popcount(a)); }),
    scalar("s_ff0_i32_b32", [](u32 a) { return lowestBit(~a); }),
    scalar("s_ff0_i32_b64", [](u64 a) { return lowestBit(~a); }),
    scalar("s_ff1_i32_b32", [](u32 a) { return lowestBit(a); }),
    scalar("s_ff1_i32_b64", [](u64 a) { return lowestBit(a); }),
    scalar("s_flbit_i32_b32", [](u32 a) { return highestBit(a); }),
    scalar("s_flbit_i32_b64", [](u64 a) { return highestBit(a); }),
    scalar("s_flbit_i32", [](i32 a) { return highestBit<u32>(a < 0 ? ~a : a); }),
    scalar("s_flbit_i32_i64", [](i64 a) { return highestBit<u64>(a < 0 ? ~a : a); }),
    scalar("s_wqm_b32", [](u32 a) { return nonzero<u32>(anyInQuads(a) * 15); }),
    scalar("s_wqm_b64", [](u64 a) { return nonzero(anyInQuads(a) * 15); }),
    scalar("s_quadmask_b32", [](u32 a) { return nonzero<u32>(quadMask(a)); }),
    scalar("s_quadmask_b64", [](u64 a) { return nonzero(quadMask(a)); }),
    scalar("s_bitreplicate_b64_b32", [](u32 a) { return doubleBits(a); }),

    scalar("s_cmp_eq_i32", [](i32 a, i32 b) { return a == b; }),
    scalar("s_cmp_lg_i32", [](i32 a, i32 b) { return a != b; }),
    scalar("s_cmp_gt_i32", [](i32 a, i32 b) { return a > b; }),
    scalar("s_cmp_ge_i32", [](i32 a, i32 b) { return a >= b; }),
    scalar("s_cmp_lt_i32", [](i32 a, i32 b) { return a < b; }),
    scalar("s_cmp_le_i32", [](i32 a, i32 b) { return a <= b; }),
    scalar("s_cmp_eq_u32", [](u32 a, u32 b) { return a == b; }),
    scalar("s_cmp_lg_u32", [](u32 a, u32 b) { return a != b; }),
    scalar("s_cmp_gt_u32", [](u32 a, u32 b) { return a > b; }),
    scalar("s_cmp_ge_u32", [](u32 a, u32 b) { return a >= b; }),
    scalar("s_cmp_lt_u32", [](u32 a, u32 b) { return a < b; }),
    scalar("s_cmp_le_u32", [](u32 a, u32 b) { return a <= b; }),
    scalar("s_cmp_eq_u64", [](u64 a, u64 b) { return a == b; }),
    scalar("s_cmp_lg_u64", [](u64 a, u64 b) { return a != b; }),
    scalar("s_bitcmp0_b32", [](u32 a, u32 n) { return !bit(a, n & 31); }),
    scalar("s_bitcmp1_b32", [](u32 a, u32 n) { return bit(a, n & 31); }),
    scalar("s_bitcmp0_b64", [](u64 a, u32 n) { return !bit(a, n & 63); }),
    scalar("s_bitcmp1_b64", [](u64 a, u32 n) { return bit(a, n & 63); }),
};

}  // namespace

Rows scalarRows() { return kRows; }

}  // namespace moorea::engine
