#include <catch2/catch.hpp>
#include <random>

#include "device/abi/elf_file.h"
#include "device/abi/text.h"
#include "device/engine/test_support.h"
#include "device/engine/translate/program.h"

namespace moorea::engine {
namespace {

constexpr unsigned kRegisters = 8;
constexpr unsigned kProgramBytes = 4096;

/// Indexing could read any register, so this keeps all of them alive to the end.
constexpr std::string_view kEnding = "s_mov_b32 m0, 0\n s_movrels_b32 s40, s0\n s_endpgm\n";

/// Random arithmetic on few registers, inside branches and loops that switch lanes off and on.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string program() { return statements(0, 40) + std::string(kEnding); }

 private:
  unsigned below(unsigned limit) { return random_() % limit; }

  /// Letters after '%' stand for operands: v and s for registers, V and S for pairs, x for any source, m for a mask.
  std::string fill(std::string_view pattern) {
    std::string text;
    const unsigned shared = below(kRegisters - 1);
    for (size_t i = 0; i < pattern.size(); ++i) {
      if (pattern[i] != '%') {
        text += pattern[i];
        continue;
      }
      char kind = pattern[++i];
      if (kind == 'x') kind = "vvsk"[below(4)];
      const unsigned number = below(kRegisters - 1);
      switch (kind) {
        case 'V': text += concat("v[", number, ':', number + 1, ']'); break;
        case 'S': text += concat("s[", number & ~1U, ':', number | 1, ']'); break;
        case 'k': text += concat(below(2) * below(40)); break;
        case 'l': text += concat('v', shared); break;
        case 'h': text += concat('v', shared + 1); break;
        default: text += concat(kind, number);
      }
    }
    return text + '\n';
  }

  std::string instruction() {
    constexpr std::string_view kPatterns[] = {
        "v_mov_b32 %v, %x",
        "v_mov_b32 %v, %s",
        "v_mov_b32 %v, 0",
        "v_add_u32 %v, %x, %v",
        "v_xor_b32 %v, %x, %v",
        "v_add_co_u32 %l, vcc, %x, %v\n v_addc_co_u32 %h, vcc, %k, %v, vcc",
        "v_add_co_u32 %l, vcc, %x, %l\n v_mov_b32 %v, %x\n v_addc_co_u32 %h, vcc, %v, %h, vcc",
        "v_mad_u64_u32 %V, %S, %x, %v, %V",
        "v_mad_i64_i32 %V, vcc, %v, %x, %V",
        "v_lshlrev_b64 %V, %k, %V",
        "v_cmp_lt_u32 vcc, %x, %v",
        "v_cndmask_b32 %v, %v, %v, vcc",
        "v_cndmask_b32 %v, %k, %v, %S",
        "v_readlane_b32 %s, %v, %k",
        "v_readfirstlane_b32 %s, %v",
        "v_writelane_b32 %v, %s, %k",
        "v_add_u32_dpp %v, %v, %v row_shr:1 bank_mask:0x7",
        "v_add_u16_sdwa %v, %v, %v dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2",
        ("v_frexp_mant_f32 v8, %l\n v_frexp_exp_i32_f32 v9, %l\n v_mov_b32 %v, %x\n v_rcp_f32 v8, v8\n"
         " v_sub_u32 v9, 0, v9\n v_ldexp_f32 %v, v8, v9"),
        "s_and_b32 s30, %s, 3\n s_set_gpr_idx_on s30, gpr_idx(SRC0)\n v_mov_b32 %v, v2\n s_set_gpr_idx_off",
        "s_and_b32 s30, %s, 3\n s_set_gpr_idx_on s30, gpr_idx(DST)\n v_mov_b32 v2, %x\n s_set_gpr_idx_off",
        "s_or_saveexec_b64 s[30:31], -1\n v_mov_b32 %v, %x\n s_mov_b64 exec, s[30:31]",
        "s_mov_b32 %s, %s",
        "s_mov_b32 %s, %k",
        "s_mov_b64 %S, exec",
        "s_add_u32 %s, %s, %s\n s_addc_u32 %s, %s, %k",
        "s_cselect_b32 %s, %s, %k",
    };
    return fill(kPatterns[below(std::size(kPatterns))]);
  }

  std::string region(unsigned depth) {
    const std::string saved = concat("s[", 10 + 4 * depth, ':', 11 + 4 * depth, ']');
    const std::string counter = concat('s', 12 + 4 * depth);
    const std::string label = concat(".L", labels_++);
    const std::string test = fill("v_cmp_lt_i32 vcc, %v, %v");
    const std::string body = statements(depth + 1, 1 + below(6));
    const std::string restore = concat("s_or_b64 exec, exec, ", saved, '\n');
    switch (below(4)) {
      case 0:
        return concat(test, "s_and_saveexec_b64 ", saved, ", vcc\n s_cbranch_execz ", label, '\n', body, label, ":\n",
                      restore);
      case 1:
        return concat(test, "s_and_saveexec_b64 ", saved, ", vcc\n s_xor_b64 ", saved, ", exec, ", saved, '\n', body,
                      "s_andn2_saveexec_b64 ", saved, ", ", saved, '\n', instruction(), restore);
      case 2:
        return concat("s_mov_b64 ", saved, ", exec\n s_mov_b32 ", counter, ", 3\n", label, ":\n", body, test,
                      "s_andn2_b64 exec, exec, vcc\n s_sub_u32 ", counter, ", ", counter, ", 1\n s_cbranch_scc0 ",
                      label, '\n', restore);
      default:
        return concat(fill("s_cmp_lt_u32 %s, %s"), instruction(), "s_cbranch_scc1 ", label, '\n', body, label, ":\n");
    }
  }

  std::string statements(unsigned depth, unsigned count) {
    std::string text;
    while (count-- > 0) text += depth < 3 && below(8) == 0 ? region(depth) : instruction();
    return text;
  }

  std::mt19937 random_;
  unsigned labels_ = 0;
};

class Assembled {
 public:
  explicit Assembled(const std::string& text) : object_(runAssembler("-mcpu=gfx900 -filetype=obj", text)) {
    const ElfFile file(std::as_bytes(std::span(object_)));
    code_.image = file.contents(*file.findSection(".text"));
    code_.textEnd = code_.image.size();
  }

  /// A program for the checker is left as it is.
  Program translated(CodeOffset entry, bool optimized) const {
    return translate(hostRows(64), code_, {entry, {0x3f0}, 16, 0, optimized ? Observer::None : Observer::Check});
  }

 private:
  std::string object_;
  Code code_;
};

std::vector<u32> registersAfter(const Program& program, unsigned seed) {
  const LoneWave wave(program.waveBytes());
  std::ranges::copy(program.constants, wave->row(program.constantsOffset));
  std::mt19937 random(seed);
  std::generate_n(wave->scalars, kRegisters, std::ref(random));
  std::generate_n(wave->row(vectorOffset(0)), kRegisters * kLanes, std::ref(random));
  wave->vectorRegisters = program.vectorRegisters;
  wave->resumeAt = program.ops.data();
  hostRows(64).resume(*wave);
  std::vector<u32> registers(wave->row(vectorOffset(0)), wave->row(vectorOffset(kRegisters)));
  registers.insert(registers.end(), wave->scalars, wave->scalars + kSccRegister + 1);
  return registers;
}

TEST_CASE("Optimised programs leave the same registers") {
  Generator generator(1);
  std::vector<std::string> programs(600);
  std::string text;
  for (std::string& program : programs) text += concat(".balign ", kProgramBytes, '\n', program = generator.program());
  const Assembled assembled(text);
  for (unsigned i = 0; i < programs.size(); ++i) {
    INFO(programs[i]);
    const Program plain = assembled.translated(i * kProgramBytes, false);
    REQUIRE(plain.failures.empty());
    REQUIRE((registersAfter(assembled.translated(i * kProgramBytes, true), i) == registersAfter(plain, i)));
  }
}

TEST_CASE("A pointer that advances in place carries when it must") {
  const Assembled assembled(R"(
    s_mov_b64 exec, -1
    v_add_co_u32 v4, vcc, 0x2000000, v4
    v_addc_co_u32 v5, vcc, 0, v5, vcc
    s_mov_b64 vcc, 0
  )" + std::string(kEnding));
  const Program optimized = assembled.translated(0, true);
  const Handler advance = hostRows(64).find("advance_wide")->handlers[0];
  REQUIRE(std::ranges::count(optimized.ops, advance, &Op::run) == 1);
  for (unsigned seed = 0; seed < 20; ++seed)
    REQUIRE((registersAfter(optimized, seed) == registersAfter(assembled.translated(0, false), seed)));
}

TEST_CASE("Address arithmetic moves into the access") {
  const Assembled assembled(R"(
    v_mov_b32 v7, s3
  .Lagain:
    v_ashrrev_i32 v5, 31, v4
    v_lshlrev_b64 v[8:9], 2, v[4:5]
    v_add_co_u32 v8, vcc, s2, v8
    v_addc_co_u32 v9, vcc, v7, v9, vcc
    global_load_dword v4, v[8:9], off
    s_cmp_lg_u32 s0, 0
    s_cbranch_scc1 .Lagain
    s_endpgm)");
  const Program program = assembled.translated(0, true);
  REQUIRE(program.ops.size() == 4);
  const Access access = program.ops[1].access;
  CHECK((access.addressing == Addressing::Based && access.shift == 2 && access.signedIndex));
}

}  // namespace
}  // namespace moorea::engine
