#include "device/engine/isa/decoder.h"

#include <algorithm>
#include <cstring>

#include "device/engine/isa/mnemonics.h"

namespace moorea::engine {
namespace {

constexpr u16 vectorCode(u32 number) { return code::kFirstVector + number; }

class Decoder {
 public:
  Decoder(Generation generation, std::array<u32, 3> words)
      : generation_(generation), first_(words[0]), second_(words[1]), third_(words[2]) {
    out_.firstWord = first_;
  }

  Instruction decode() {
    if (!bit(first_, 31)) {
      shortVector();
    } else if (!bit(first_, 30)) {
      scalar();
    } else {
      twoWords();
    }
    return out_;
  }

 private:
  bool is(Generation generation) const { return generation_ == generation; }

  void name(Format format, unsigned opcode) {
    out_.format = format;

    out_.mnemonic = mnemonicOf(generation_, format, opcode);
  }

  void takeLiteralIf(bool present) {
    if (!present) return;
    out_.literal = out_.size == 4 ? second_ : third_;
    out_.size += 4;
  }

  void scalar() {
    const u16 result = field(first_, 22, 16);
    const u16 left = field(first_, 7, 0);
    const u16 right = field(first_, 15, 8);
    out_.immediate = signedField(first_, 15, 0);
    const u32 kind = field(first_, 29, 23);
    if (kind == 0x7f) {
      name(Format::Sopp, result);
    } else if (kind == 0x7e) {
      name(Format::Sopc, result);
      out_.sources = {left, right, code::kNone};
    } else if (kind == 0x7d) {
      name(Format::Sop1, right);
      out_.result = result;
      out_.sources[0] = left;
    } else if (kind >= 0x60) {
      name(Format::Sopk, kind - 0x60);
      out_.result = result;
    } else {
      name(Format::Sop2, kind);
      out_.result = result;
      out_.sources = {left, right, code::kNone};
    }
    takeLiteralIf(out_.sources[0] == code::kLiteral || out_.sources[1] == code::kLiteral ||
                  out_.mnemonic == "s_setreg_imm32_b32");
  }

  void shortVector() {
    const u32 kind = field(first_, 30, 25);
    out_.result = vectorCode(field(first_, 24, 17));
    out_.sources = {static_cast<u16>(field(first_, 8, 0)), vectorCode(field(first_, 16, 9)), code::kVcc};
    if (kind == 0x3f) {
      name(Format::Vop1, field(first_, 16, 9));
    } else if (kind == 0x3e) {
      name(Format::Vopc, field(first_, 24, 17));
    } else {
      name(Format::Vop2, kind);
    }
    const std::string_view mnemonic = out_.mnemonic;
    takeLiteralIf(out_.sources[0] == code::kLiteral || mnemonic.find("mk_f") != std::string_view::npos ||
                  mnemonic.find("ak_f") != std::string_view::npos);
    if (out_.format == Format::Vop2 && mnemonic.ends_with("lane_b32")) out_.sources[1] -= code::kFirstVector;
    if (is(Generation::Gfx6)) return;
    if (out_.sources[0] == code::kSdwa) {
      sdwa();
    } else if (out_.sources[0] == code::kDpp) {
      dpp();
    } else if (is(Generation::Gfx10) &&
               (out_.sources[0] == code::kDpp8 || out_.sources[0] == code::kDpp8FromInactive)) {
      out_.dpp = {.control = Dpp::kWithinEight | second_ >> 8, .readsInactive = out_.sources[0] != code::kDpp8};
      takeVectorSource();
    }
  }

  /// Two bits of the second word as a mask over the first two sources.
  u8 perSource(unsigned first, unsigned second) const { return bit(second_, first) | bit(second_, second) << 1; }

  void sdwa() {
    out_.size = 8;
    out_.sources[0] = field(second_, 7, 0) + (bit(second_, 23) ? 0 : code::kFirstVector);
    if (bit(second_, 31)) out_.sources[1] -= code::kFirstVector;
    out_.modifiers.negate = perSource(20, 28);
    out_.modifiers.absolute = perSource(21, 29);
    Sdwa& sdwa = out_.sdwa.emplace();
    sdwa.sourceSelect = {static_cast<u8>(field(second_, 18, 16)), static_cast<u8>(field(second_, 26, 24))};
    sdwa.signExtend = perSource(19, 27);
    if (out_.format == Format::Vopc) {
      if (bit(second_, 15)) out_.maskResult = field(second_, 14, 8);
      return;
    }
    sdwa.resultSelect = field(second_, 10, 8);
    sdwa.unused = static_cast<Sdwa::Unused>(std::min(field(second_, 12, 11), 2U));
    out_.modifiers.clamp = bit(second_, 13);
    out_.modifiers.outputScale = field(second_, 15, 14);
  }

  void takeVectorSource() {
    out_.size = 8;
    out_.sources[0] = vectorCode(field(second_, 7, 0));
  }

  void dpp() {
    takeVectorSource();
    out_.modifiers.negate = perSource(20, 22);
    out_.modifiers.absolute = perSource(21, 23);
    out_.dpp = {field(second_, 16, 8), static_cast<u8>(field(second_, 31, 28)), static_cast<u8>(field(second_, 27, 24)),
                bit(second_, 19), bit(second_, 18)};
  }

  void twoWords() {
    const u32 kind = field(first_, 29, 26);
    if (is(Generation::Gfx6) && kind <= 0x1) return shortScalarMemory();
    out_.size = 8;
    if (kind == (is(Generation::Gfx10) ? 0xd : 0x0)) return scalarMemory();
    if (kind == (is(Generation::Gfx10) ? 0x5 : 0x4) || (is(Generation::Gfx10) && kind == 0x3)) return longVector();
    if (kind == 0x6) return localMemory();
    if (kind == 0x7) return flatMemory();
    if (kind == 0x8) return bufferMemory();
  }

  void longVector() {
    out_.result = vectorCode(field(first_, 7, 0));
    out_.maskResult = field(first_, 14, 8);
    for (unsigned i = 0; i < 3; ++i) out_.sources[i] = field(second_, 9 * i + 8, 9 * i);
    takeLiteralIf(is(Generation::Gfx10) && std::ranges::count(out_.sources, code::kLiteral) != 0);
    Modifiers& modifiers = out_.modifiers;
    modifiers.negate = field(second_, 31, 29);
    modifiers.absolute = field(first_, 10, 8);
    modifiers.selectHigh = is(Generation::Gfx6) ? 0 : field(first_, 14, 11);
    modifiers.clamp = bit(first_, is(Generation::Gfx6) ? 11 : 15);
    const u32 opcode = field(first_, 25, is(Generation::Gfx6) ? 17 : 16);
    if (is(Generation::Gfx10) ? !bit(first_, 28) : opcode >= 0x380) {
      name(Format::Vop3p, field(opcode, 6, 0));
      modifiers.selectHigh &= 7;
      modifiers.selectHighForHigh = field(second_, 28, 27) | bit(first_, 14) << 2;
    } else {
      modifiers.outputScale = field(second_, 28, 27);
      nameLongVector(opcode);
    }
  }

  /// The short formats have a range of long opcodes each.
  void nameLongVector(u32 opcode) {
    const u32 firstUnary = is(Generation::Gfx6) || is(Generation::Gfx10) ? 0x180 : 0x140;
    if (opcode < 0x100) {
      name(Format::Vopc, opcode);
      out_.maskResult = field(first_, 7, 0);
    } else if (opcode < 0x140) {
      name(Format::Vop2, opcode - 0x100);
    } else if (opcode >= firstUnary && opcode < firstUnary + 0x80) {
      name(Format::Vop1, opcode - firstUnary);
    } else {
      name(Format::Vop3, opcode);
    }
  }

  void shortScalarMemory() {
    name(Format::Smem, field(first_, 26, 22));
    out_.result = field(first_, 21, 15);
    out_.memory.base = 2 * field(first_, 14, 9);
    if (bit(first_, 8)) {
      out_.immediate = 4 * field(first_, 7, 0);
    } else {
      out_.memory.scalarOffset = field(first_, 7, 0);
    }
  }

  void scalarMemory() {
    name(Format::Smem, field(first_, 25, 18));
    MemoryFields& memory = out_.memory;
    out_.result = memory.data[0] = field(first_, 12, 6);
    memory.base = 2 * field(first_, 5, 0);
    memory.coherent = bit(first_, 16);
    const bool hasImmediate = is(Generation::Gfx10) || bit(first_, 17);
    if (hasImmediate) out_.immediate = signedField(second_, 20, 0);
    if (is(Generation::Gfx10) || bit(first_, 14)) {
      memory.scalarOffset = field(second_, 31, 25);
    } else if (!hasImmediate) {
      memory.scalarOffset = field(second_, 6, 0);
    }
  }

  void vectorMemoryOperands() {
    out_.memory.address = vectorCode(field(second_, 7, 0));
    out_.memory.data[0] = vectorCode(field(second_, 15, 8));
    out_.result = vectorCode(field(second_, 31, 24));
  }

  void localMemory() {
    const unsigned shift = is(Generation::Gfx6) || is(Generation::Gfx10);
    name(Format::Ds, field(first_, 24 + shift, 17 + shift));
    vectorMemoryOperands();
    out_.memory.data[1] = vectorCode(field(second_, 23, 16));
    out_.memory.globalShare = bit(first_, 16 + shift);
    out_.immediate = field(first_, 15, 0);
  }

  void flatMemory() {
    constexpr std::array kSegments{Format::Flat, Format::Scratch, Format::Global, Format::Other};
    constexpr u32 kOff = 0x7f;
    const unsigned offsetBits = is(Generation::Gfx10) ? 12 : 13;
    name(kSegments[field(first_, 15, 14)], field(first_, 24, 18));
    vectorMemoryOperands();
    out_.memory.coherent = bit(first_, 16);
    out_.memory.toLocal = bit(first_, 13);
    if (out_.format == Format::Flat) {
      out_.immediate = field(first_, offsetBits - 2, 0);
      return;
    }
    out_.immediate = signedField(first_, offsetBits - 1, 0);
    const u32 base = field(second_, 22, 16);
    if (base != kOff && base != code::kNull) out_.memory.base = base;
    // Private memory at a constant offset, with neither register.
    if (base == kOff && is(Generation::Gfx10) && out_.format == Format::Scratch) out_.memory.base = code::kNull;
  }

  void bufferMemory() {
    name(Format::Mubuf, field(first_, 24, 18));
    vectorMemoryOperands();
    MemoryFields& memory = out_.memory;
    out_.result = memory.data[0];
    out_.immediate = field(first_, 11, 0);
    memory.hasOffset = bit(first_, 12);
    memory.hasIndex = bit(first_, 13);
    memory.coherent = bit(first_, 14);
    memory.hasFullAddress = is(Generation::Gfx6) && bit(first_, 15);
    memory.toLocal = bit(first_, 16);
    memory.base = 4 * field(second_, 20, 16);
    memory.scalarOffset = field(second_, 31, 24);
  }

  Generation generation_;
  u32 first_;
  u32 second_;
  u32 third_;
  Instruction out_;
};

}  // namespace

Instruction decode(Generation generation, ByteView bytes) {
  std::array<u32, 3> words{};
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
  Instruction instruction = Decoder(generation, words).decode();
  if (instruction.size > bytes.size()) instruction.mnemonic = {};
  return instruction;
}

}  // namespace moorea::engine
