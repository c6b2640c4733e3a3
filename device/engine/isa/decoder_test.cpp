#include "device/engine/isa/decoder.h"

#include <algorithm>
#include <catch2/catch.hpp>
#include <sstream>

#include "device/abi/text.h"
#include "device/engine/isa/mnemonics.h"
#include "device/engine/test_support.h"
#include "device/engine/translate/builder.h"

namespace moorea::engine {
namespace {

/// A format's first word with opcode 0, where its opcode goes, and a second word that most of its opcodes accept.
struct Opcodes {
  u32 first;
  unsigned shift;
  unsigned count;
  u32 second;
};

constexpr u32 kNop = 0xbf800000;
const std::vector<Opcodes> kEverywhere = {
    {0x80000000, 23, 96, kNop}, {0xb0000000, 23, 29, kNop},  {0xbe800000, 8, 80, kNop},
    {0xbf000000, 16, 32, kNop}, {0xbf800000, 16, 48, kNop},  {0x00000100, 25, 62, kNop},
    {0x7e000100, 9, 112, kNop}, {0x7c000100, 17, 256, kNop}, {0xe0000000, 18, 128, 0}};
const std::vector<Opcodes> kBeforeGfx10 = {{0xc0020000, 18, 176, 0},         {0xd0000000, 16, 896, 0x100},
                                           {0xd1c00000, 16, 80, 0x04020100}, {0xd3804000, 16, 40, 0x18000000},
                                           {0xd8000000, 17, 256, 0},         {0xdc000000, 18, 128, 0},
                                           {0xdc008000, 18, 128, 0x7f0000}};
const std::vector<Opcodes> kOnGfx10 = {{0xf4000000, 18, 48, 0xfa000000}, {0xd4000000, 16, 896, 0x100},
                                       {0xcc004000, 16, 40, 0x18000000}, {0xd8000000, 18, 256, 0},
                                       {0xdc000000, 18, 128, 0x7d0000},  {0xdc008000, 18, 128, 0x7d0000}};

struct Listed {
  std::string text;
  Bytes bytes;
};

std::vector<Listed> listing(std::string_view processor, const std::string& input, std::string_view options = "") {
  std::vector<Listed> instructions;
  std::istringstream lines(runAssembler(concat("-show-encoding -mcpu=", processor, ' ', options), input));
  for (std::string line; std::getline(lines, line);) {
    const size_t comment = line.find("; encoding: [");
    if (comment == std::string::npos || line.find("/*") != std::string::npos) continue;
    Listed& listed = instructions.emplace_back(Listed{line.substr(1, comment - 1)});
    for (size_t at = comment; (at = line.find("0x", at + 1)) != std::string::npos;) {
      listed.bytes.push_back(static_cast<std::byte>(std::stoul(line.substr(at, 4), nullptr, 16)));
    }
  }
  return instructions;
}

std::vector<Listed> disassembleAll(std::string_view processor, const std::vector<Opcodes>& own) {
  std::string input;
  for (const std::vector<Opcodes>& formats : {kEverywhere, own}) {
    for (const Opcodes& format : formats) {
      for (u32 opcode = 0; opcode < format.count; ++opcode) {
        const u64 words = u64{format.second} << 32 | (format.first + (opcode << format.shift));
        for (unsigned i = 0; i < 8; ++i) input += concat(i == 0 ? '[' : ',', words >> 8 * i & 0xff);
        input += "]\n";
      }
    }
  }
  return listing(processor, input, "-disassemble");
}

/// LLVM cannot disassemble gfx600, so it assembles what gfx803 has and what only gfx600 has.
std::vector<Listed> assembleForGfx600() {
  std::string input = R"(v_add_i32 v0, vcc, v0, v0
    v_sub_i32 v0, s[2:3], v0, v0
    v_lshl_b32 v0, v0, v0
    v_ashr_i64 v[0:1], v[0:1], v0
    v_min_legacy_f32 v0, 0x1234, v0
    buffer_load_dword v0, v[0:1], s[0:3], 0 addr64
  )";
  for (const Listed& listed : disassembleAll("gfx803", kBeforeGfx10)) input += listed.text + '\n';
  return listing("gfx600", input);
}

/// Parts of the names of instructions for graphics, traps and debuggers, and of some that no compiler emits.
constexpr std::string_view kNotRun[] = {
    "format",   "interp",   "src2",    "gws",          "fork",      "join",   "rfe",     "s_trap",     "kill",
    "vskip",    "msghalt",  "ordered", "s_scratch",    "partition", "mullit", "_2_b32",  "swaprel",    "subvector",
    "condxchg", "code_end", "csub",    "dword_addtid", "lds_dword", "waveid", "_clamp_", "rcp_legacy", "rsq_legacy"};

void checkAgainst(const std::vector<Listed>& instructions, Generation generation, size_t least) {
  CHECK(instructions.size() > least);
  for (const Listed& listed : instructions) {
    std::string name = listed.text.substr(0, listed.text.find(' '));
    if (name.ends_with("_e32") || name.ends_with("_e64")) name.resize(name.size() - 4);
    const Instruction instruction = decode(generation, listed.bytes);
    if (std::ranges::any_of(kNotRun, [&](std::string_view part) { return name.find(part) != std::string::npos; }))
      continue;
    if (instruction.mnemonic != commonSpelling(generation, name) || instruction.size != listed.bytes.size()) {
      FAIL_CHECK(listed.text << " is decoded as " << instruction.size << " bytes of " << instruction.mnemonic);
      continue;
    }
    const Code code{listed.bytes, 0, instruction.size, generation};
    std::vector<Step> steps;
    try {
      Builder(hostRows(generation == Generation::Gfx10 ? 32 : 64), code, {}).expand(instruction, 0, steps);
    } catch (const Unsupported&) {
      FAIL_CHECK(listed.text << " has no row");
    }
  }
}

TEST_CASE("Each opcode has LLVM's name and length, and a meaning") {
  checkAgainst(assembleForGfx600(), Generation::Gfx6, 700);
  checkAgainst(disassembleAll("gfx803", kBeforeGfx10), Generation::Gfx8, 1000);
  checkAgainst(disassembleAll("gfx900", kBeforeGfx10), Generation::Gfx9, 1200);
  checkAgainst(disassembleAll("gfx1030", kOnGfx10), Generation::Gfx10, 1000);
}

TEST_CASE("An instruction that is cut short has no name") {
  const Bytes bytes = listing("gfx900", "s_mov_b32 s0, 0x12345").at(0).bytes;
  CHECK(decode(Generation::Gfx9, bytes).literal == 0x12345);
  CHECK(decode(Generation::Gfx9, ByteView(bytes).first(4)).mnemonic.empty());
}

}  // namespace
}  // namespace moorea::engine
