// Vector ALU instructions. Rows know no modifiers: each becomes a step before or after the instruction's own, so that
//
//   v_add_f16_sdwa v0, |v1|, v2 src1_sel:WORD_1 dst_sel:WORD_1 dst_unused:UNUSED_PAD
//
// turns into an and, a shift, the addition and another shift.
#include <algorithm>
#include <bit>

#include "device/abi/text.h"
#include "device/engine/isa/lane_patterns.h"
#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

/// An instruction that is another's row. `order` gives the row's sources: a digit for one of the instruction's,
/// 'd' for its result register, 'k' for its literal, and 'c' for VCC.
struct Form {
  std::string_view mnemonic;
  std::string_view row;
  std::string_view order = "012c";
};

constexpr Form kForms[] = {
    {"v_subrev_f32", "v_sub_f32", "10"},
    {"v_subrev_f16", "v_sub_f16", "10"},
    {"v_subrev_u32", "v_sub_u32", "10"},
    {"v_subrev_u16", "v_sub_u16", "10"},
    {"v_subrev_co_u32", "v_sub_co_u32", "10"},
    {"v_subbrev_co_u32", "v_subb_co_u32", "102"},
    {"v_mac_f32", "v_mad_f32", "01d"},
    {"v_mac_f16", "v_mad_f16", "01d"},
    {"v_madmk_f32", "v_mad_f32", "0k1"},
    {"v_madmk_f16", "v_mad_f16", "0k1"},
    {"v_madak_f32", "v_mad_f32", "01k"},
    {"v_madak_f16", "v_mad_f16", "01k"},
    {"v_mac_legacy_f32", "v_mad_legacy_f32", "01d"},
    {"v_fmac_f32", "v_fma_f32", "01d"},
    {"v_fmac_f16", "v_fma_f16", "01d"},
    {"v_fmac_legacy_f32", "v_fma_legacy_f32", "01d"},
    {"v_fmamk_f32", "v_fma_f32", "0k1"},
    {"v_fmamk_f16", "v_fma_f16", "0k1"},
    {"v_fmaak_f32", "v_fma_f32", "01k"},
    {"v_fmaak_f16", "v_fma_f16", "01k"},
    {"v_dot2c_f32_f16", "v_dot2_f32_f16", "01d"},
    {"v_dot4c_i32_i8", "v_dot4_i32_i8", "01d"},
    {"v_lshl_b32", "v_lshlrev_b32", "10"},
    {"v_lshr_b32", "v_lshrrev_b32", "10"},
    {"v_ashr_i32", "v_ashrrev_i32", "10"},
    {"v_lshl_b64", "v_lshlrev_b64", "10"},
    {"v_lshr_b64", "v_lshrrev_b64", "10"},
    {"v_ashr_i64", "v_ashrrev_i64", "10"},
    {"v_cvt_pkaccum_u8_f32", "v_cvt_pk_u8_f32", "01d"},
    {"v_rcp_iflag_f32", "v_rcp_f32"},
    {"v_exp_legacy_f32", "v_exp_f32"},
    {"v_log_legacy_f32", "v_log_f32"},
    {"v_mad_legacy_f16", "v_mad_f16"},
    {"v_mad_legacy_u16", "v_mad_u16"},
    {"v_mad_legacy_i16", "v_mad_i16"},
    {"v_fma_legacy_f16", "v_fma_f16"},
    {"v_div_fixup_legacy_f16", "v_div_fixup_f16"},
};

/// Rows that take a source negated at no cost. Bits are the row's sources.
struct NegatedForm {
  std::string_view row;
  u8 negated;
  Form form;
};

constexpr NegatedForm kNegatedForms[] = {
    {"v_fma_f32", 0b001, {.row = "nfma_f32"}}, {"v_fma_f32", 0b010, {.row = "nfma_f32"}},
    {"v_fma_f32", 0b100, {.row = "fms_f32"}},  {"v_fma_f64", 0b001, {.row = "nfma_f64"}},
    {"v_fma_f64", 0b010, {.row = "nfma_f64"}}, {"v_fma_f64", 0b100, {.row = "fms_f64"}},
    {"v_mul_f32", 0b01, {.row = "nmul_f32"}},  {"v_mul_f32", 0b10, {.row = "nmul_f32"}},
    {"v_mul_f64", 0b01, {.row = "nmul_f64"}},  {"v_mul_f64", 0b10, {.row = "nmul_f64"}},
    {"v_add_f64", 0b10, {.row = "sub_f64"}},   {"v_add_f64", 0b01, {.row = "sub_f64", .order = "10"}},
};

constexpr unsigned kResultBit = 3;

constexpr Operand constant(u32 value) { return Operand::constant(value); }
constexpr bool isFloat(Type type) { return type == Type::F16 || type == Type::F32 || type == Type::F64; }
constexpr bool is16Bit(Type type) { return type == Type::F16 || type == Type::B16; }
constexpr std::string_view suffixOf(Type type) { return type == Type::F16 ? "f16" : type == Type::F32 ? "f32" : "f64"; }

/// The bits that an SDWA selector names.
struct Selection {
  explicit Selection(unsigned select)
      : offset(select < 4 ? 8 * select : 16 * (select & 1)), width(select < 4 ? 8 : 16) {}
  u32 mask() const { return ((1U << width) - 1) << offset; }

  u32 offset;
  u32 width;
};

class VectorExpander {
 public:
  explicit VectorExpander(Builder& builder)
      : builder_(builder), instruction_(builder.instruction()), modifiers_(instruction_.modifiers) {}

  void expand() {
    const std::string_view name = instruction_.mnemonic;
    if (name == "v_nop" || name == "v_clrexcp" || name == "v_pipeflush") return;
    if (const std::optional<Dpp>& dpp = instruction_.dpp) {
      pull("pull_by_pattern",
           {builder_.registers(instruction_.sources[0], 1), {.kind = Operand::Kind::DppPattern, .value = dpp->control}},
           *dpp);
    }
    if (instruction_.format == Format::Vopc) {
      compare();
    } else if (name.starts_with("v_pk_")) {
      packed();
    } else if (name.find("_mix") != std::string_view::npos) {
      mixedPrecision();
    } else if (name.ends_with("lane_b32")) {
      singleLane();
    } else if (name.starts_with("v_permlane")) {
      permuteInRows();
    } else if (name.starts_with("v_movrel") && name.find("_2_") == std::string_view::npos) {
      moveIndexed();
    } else if (name == "v_swap_b32") {
      swap();
    } else {
      const Form* form = std::ranges::find(kForms, name, &Form::mnemonic);
      arithmetic(form == std::end(kForms) ? Form{name, name} : *form);
    }
  }

 private:
  /// Reads the first source from other lanes, and narrows the lanes that the rest of the instruction works on.
  void pull(std::string_view row, std::initializer_list<Operand> sources, const Dpp& dpp) {
    permuted_ = builder_.vectorTemporary();
    Step& step = builder_.add(row, permuted_, sources);
    step.immediate = dpp.readsInactive;
    const Operand found = step.flag = builder_.scalarTemporary(builder_.maskWords());
    const Operand allowed = dpp.readsZero ? builder_.mask(code::kExec) : found;
    if (dpp.readsZero && enabledLanes(dpp) == kAllLanes) return;
    builder_.lanes = builder_.compute(found.words == 1 ? "and_lanes_b32" : "and_lanes_b64",
                                      {allowed, Operand::constant(enabledLanes(dpp), found.words)});
  }

  Operand plainSource(unsigned index, Type type) {
    if (index == 0 && permuted_) {
      if (wordsOf(type) != 1) throw Unsupported();
      return permuted_;
    }
    const Operand operand = builder_.source(instruction_.sources[index], type);
    if (!operand.isVector() || !bit(builder_.indexedOperands, index)) return operand;
    const Operand copy = builder_.vectorTemporary(operand.words);
    for (unsigned i = 0; i < operand.words; ++i)
      builder_.add("read_indexed", copy.part(i), {operand.part(i), kM0}).immediate = 0xff;
    return copy;
  }

  Operand highHalf(Operand operand) {
    return operand.isConstant() ? constant(operand.value >> 16)
                                : builder_.compute("v_lshrrev_b32", {constant(16), operand});
  }

  Operand extract(Operand operand, Selection part, bool signExtend) {
    return builder_.compute(signExtend ? "v_bfe_i32" : "v_bfe_u32",
                            {operand, constant(part.offset), constant(part.width)});
  }

  Operand changeSign(Operand operand, Type type, bool absolute, bool negate) {
    if (!absolute && !negate) return operand;
    if (operand.words > 2) throw Unsupported();
    const u32 sign = is16Bit(type) ? 0x8000 : 0x8000'0000;
    const unsigned top = operand.words - 1;
    if (operand.isConstant()) {
      const u64 signBit = u64{sign} << 32 * top;
      return Operand::constant((absolute ? operand.value & ~signBit : operand.value) ^ (negate ? signBit : 0),
                               operand.words);
    }
    const Operand changed = builder_.vectorTemporary(operand.words);
    if (top != 0) builder_.move(changed.part(0), operand.part(0));
    const std::string_view row = !absolute ? "v_xor_b32" : negate ? "v_or_b32" : "v_and_b32";
    builder_.add(row, changed.part(top), {operand.part(top), constant(negate ? sign : ~sign)});
    return changed;
  }

  Operand source(unsigned index, Type type) {
    if (type == Type::Mask) return builder_.source(instruction_.sources[index], type);
    Operand operand = plainSource(index, type);
    if (const auto& sdwa = instruction_.sdwa; sdwa && index < 2 && sdwa->sourceSelect[index] < Sdwa::kWholeDword) {
      operand = extract(operand, Selection(sdwa->sourceSelect[index]), bit(sdwa->signExtend, index));
    } else if (is16Bit(type) && bit(modifiers_.selectHigh, index)) {
      operand = highHalf(operand);
    }
    return changeSign(operand, type, bit(modifiers_.absolute, index), bit(modifiers_.negate, index));
  }

  std::array<Operand, 4> sources(const Row& row, std::string_view order) {
    std::array<Operand, 4> operands{};
    for (size_t i = 0; i < operands.size() && row.sources[i] != Type::None; ++i) {
      switch (order[i]) {
        case 'd': operands[i] = builder_.registers(instruction_.result, 1); break;
        case 'k': operands[i] = constant(instruction_.literal); break;
        case 'c': operands[i] = builder_.mask(code::kVcc); break;
        default: operands[i] = source(order[i] - '0', row.sources[i]);
      }
    }
    return operands;
  }

  const Row& rowWithIntegerClamp(std::string_view name) {
    const Row& row = builder_.row(name);
    const bool fromFloats = isFloat(row.result) || isFloat(row.sources[0]);
    return modifiers_.clamp && !fromFloats ? builder_.row(concat(name, " clamp")) : row;
  }

  bool keepsHighHalves() const {
    if (builder_.generation() == Generation::Gfx10) return !instruction_.sdwa;
    return instruction_.format == Format::Vop3 && instruction_.mnemonic.find("legacy") == std::string_view::npos;
  }

  void requireWholeSources() const {
    const bool isPlain = (modifiers_.selectHigh | modifiers_.negate | modifiers_.absolute) == 0;
    if (!isPlain || (instruction_.format == Format::Vop3p && (modifiers_.selectHighForHigh & 3) != 3))
      throw Unsupported();
  }

  void arithmetic(Form form) {
    for (const NegatedForm& negated : kNegatedForms) {
      if (modifiers_.negate != negated.negated || form.row != negated.row) continue;
      form = {form.mnemonic, negated.form.row, negated.form.order == Form().order ? form.order : negated.form.order};
      modifiers_.negate = 0;
    }
    if (form.row.starts_with("v_dot")) requireWholeSources();
    // On gfx6 the mask result's field takes the place of this too.
    if (builder_.generation() == Generation::Gfx6 && builder_.row(form.row).flag != Type::None)
      modifiers_.clamp = false;
    const Row& row = rowWithIntegerClamp(form.row);
    // The mask result's field takes the place of these.
    if (row.flag != Type::None && !instruction_.sdwa && !instruction_.dpp)
      modifiers_.absolute = modifiers_.selectHigh = 0;
    const std::array<Operand, 4> operands = sources(row, form.order);
    const Operand own = builder_.registers(instruction_.result, wordsOf(row.result));
    const bool keepsOtherHalf = is16Bit(row.result) && keepsHighHalves();
    const bool inPart = keepsOtherHalf || (instruction_.sdwa && instruction_.sdwa->resultSelect < Sdwa::kWholeDword);
    const bool indexed = bit(builder_.indexedOperands, kResultBit);
    const Operand result = inPart || indexed ? builder_.vectorTemporary(own.words) : own;

    Step& step = builder_.add(row, result);
    step.src = operands;
    if (row.flag != Type::None) step.flag = builder_.mask(instruction_.maskResult);
    scaleAndClamp(result, row.result);
    if (indexed) {
      for (unsigned i = 0; i < own.words; ++i)
        builder_.add("write_indexed", own.part(i), {result.part(i), kM0}).immediate = 0xff;
    } else if (keepsOtherHalf) {
      insert(own, result, Selection(4 + bit(modifiers_.selectHigh, kResultBit)), Sdwa::Unused::Preserve);
    } else if (inPart) {
      insert(own, result, Selection(instruction_.sdwa->resultSelect), instruction_.sdwa->unused);
    }
  }

  void scaleAndClamp(Operand result, Type type) {
    if (!isFloat(type)) return;
    const FloatMode mode = builder_.mode();
    const Precision precision = type == Type::F32 ? Precision::Single : Precision::HalfAndDouble;
    // Hardware ignores the output modifier in these modes.
    if (modifiers_.outputScale != 0 && !mode.isIeee() && !mode.writesDenormals(precision)) {
      constexpr u16 kFactors[] = {code::kFirstFloat + 4, code::kFirstFloat + 6, code::kFirstFloat};
      const Operand factor = builder_.source(kFactors[modifiers_.outputScale - 1], type);
      builder_.add(concat("v_mul_", suffixOf(type)), result, {result, factor});
    }
    if (modifiers_.clamp) builder_.add(concat("clamp_", suffixOf(type)), result, {result});
  }

  void insert(Operand into, Operand value, Selection part, Sdwa::Unused unused) {
    if (unused == Sdwa::Unused::SignExtend) value = extract(value, Selection(part.width == 8 ? 0 : 4), true);
    if (part.offset != 0) value = builder_.compute("v_lshlrev_b32", {constant(part.offset), value});
    if (unused == Sdwa::Unused::Preserve) {
      builder_.add("v_bfi_b32", into, {constant(part.mask()), value, into});
    } else {
      builder_.add("v_and_b32", into, {constant(unused == Sdwa::Unused::Zero ? part.mask() : ~0U), value});
    }
  }

  void compare() {
    const std::string_view name = instruction_.mnemonic;
    const size_t start = name.find('_', 2) + 1;
    std::string test(name.substr(start, name.rfind('_') - start));
    std::string type(name.substr(name.rfind('_')));
    const bool setsExec = name.starts_with("v_cmpx");
    const Operand result =
        builder_.mask(setsExec && builder_.generation() == Generation::Gfx10 ? code::kNull : instruction_.maskResult);
    if (test == "f" || test == "t" || test == "tru") {
      builder_.move(result, (test == "f" ? Operand::constant(0, 2) : builder_.lanes).part(0, result.words));
    } else {
      const bool backwards = test.ends_with("gt") || test.ends_with("ge");
      if (backwards) test[test.size() - 2] = 'l';
      if (type[1] == 'i' && (test == "eq" || test == "ne")) type[1] = 'u';
      const Row& row = builder_.row(concat("v_cmp_", test, type));
      std::array<Operand, 4> operands = sources(row, "01");
      // A literal is extended by the type that the instruction names.
      if (name.ends_with("i64") && instruction_.sources[0] == code::kLiteral) operands[0] = source(0, Type::I64);
      if (backwards) std::swap(operands[0], operands[1]);
      builder_.add(row, {}, {operands[0], operands[1]}).flag = result;
    }
    if (setsExec) {
      const Operand exec = builder_.mask(code::kExec);
      builder_.add(exec.words == 1 ? "and_lanes_b32" : "and_lanes_b64", exec, {exec, result});
    }
  }

  /// Each half is the 16-bit instruction of the same name.
  void packed() {
    const bool accumulates = instruction_.mnemonic == "v_pk_fmac_f16";
    if (accumulates) modifiers_.selectHighForHigh = 0b111;
    const Row& row = rowWithIntegerClamp(accumulates ? "v_fma_f16" : concat("v_", instruction_.mnemonic.substr(5)));
    std::array<Operand, 2> halves{};
    for (unsigned half = 0; half < 2; ++half) {
      const u8 selectHigh = half ? modifiers_.selectHighForHigh : modifiers_.selectHigh;
      const u8 negate = half ? modifiers_.absolute : modifiers_.negate;
      std::array<Operand, 4> operands{};
      for (unsigned i = 0; i < 3 && row.sources[i] != Type::None; ++i) {
        const Operand whole =
            accumulates && i == 2 ? builder_.registers(instruction_.result, 1) : plainSource(i, row.sources[i]);
        operands[i] = changeSign(bit(selectHigh, i) ? highHalf(whole) : whole, row.sources[i], false, bit(negate, i));
      }
      halves[half] = builder_.vectorTemporary();
      builder_.add(row, halves[half]).src = operands;
      scaleAndClamp(halves[half], row.result);
    }
    builder_.add("v_lshl_or_b32", builder_.registers(instruction_.result, 1), {halves[1], constant(16), halves[0]});
  }

  /// Each source is a float or a half, as the bits for packed high halves say.
  void mixedPrecision() {
    std::array<Operand, 3> operands{};
    for (unsigned i = 0; i < operands.size(); ++i) {
      const bool isHalf = bit(modifiers_.selectHighForHigh, i);
      operands[i] = source(i, isHalf ? Type::F16 : Type::F32);
      if (isHalf) operands[i] = builder_.compute("v_cvt_f32_f16", {operands[i]});
    }
    const std::string_view name = instruction_.mnemonic;
    const Operand own = builder_.registers(instruction_.result, 1);
    const Operand result = name.ends_with("f32") ? own : builder_.vectorTemporary();
    builder_.add(concat(name.substr(0, 6), "f32"), result, {operands[0], operands[1], operands[2]});
    scaleAndClamp(result, Type::F32);
    if (result == own) return;
    const Selection half(name.ends_with("hi_f16") ? 5 : 4);
    insert(own, builder_.compute("v_cvt_f16_f32", {result}), half, Sdwa::Unused::Preserve);
  }

  void singleLane() {
    const Row& row = builder_.row(instruction_.mnemonic);
    const bool reads = instruction_.mnemonic.starts_with("v_read");
    const Operand own = builder_.registers(instruction_.result - (reads ? code::kFirstVector : 0), 1);
    const std::array<Operand, 4> operands = sources(row, "01");
    if (operands[0].isVector() != reads || operands[1].isVector()) throw Unsupported();
    builder_.add(row, own).src = operands;
  }

  /// A lane whose source lane is inactive keeps its value, unless the second select bit makes it read zero.
  void permuteInRows() {
    const Operand values = builder_.source(instruction_.sources[0], Type::B32);
    const Operand low = builder_.source(instruction_.sources[1], Type::B32);
    const Operand high = builder_.source(instruction_.sources[2], Type::B32);
    if (low.isVector() || high.isVector()) throw Unsupported();
    pull(instruction_.mnemonic, {values, low, high},
         {.readsZero = bit(modifiers_.selectHigh, 1), .readsInactive = bit(modifiers_.selectHigh, 0)});
    builder_.move(builder_.registers(instruction_.result, 1), permuted_);
  }

  void moveIndexed() {
    const Operand own = builder_.registers(instruction_.result, 1);
    const bool writesIndexed = instruction_.mnemonic.ends_with("d_b32");
    Operand value = source(0, Type::B32);
    if (instruction_.mnemonic.starts_with("v_movrels")) {
      if (!value.isVector() || value.number >= kFirstVectorTemporary) throw Unsupported();
      Step& read = builder_.add("read_indexed", writesIndexed ? builder_.vectorTemporary() : own, {value, kM0});
      read.immediate = -1;
      value = read.dst;
    }
    if (writesIndexed) builder_.add("write_indexed", own, {value, kM0}).immediate = -1;
  }

  void swap() {
    const Operand first = builder_.registers(instruction_.result, 1);
    const Operand second = builder_.registers(instruction_.sources[0], 1);
    if (!second.isVector()) throw Unsupported();
    const Operand held = builder_.compute("v_mov_b32", {first});
    builder_.move(first, second);
    builder_.move(second, held);
  }

  Builder& builder_;
  const Instruction& instruction_;
  Modifiers modifiers_;
  Operand permuted_;
};

}  // namespace

void expandVector(Builder& builder) { VectorExpander(builder).expand(); }

}  // namespace moorea::engine
