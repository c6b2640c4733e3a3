#include "device/engine/isa/decoder.h"

#include <algorithm>
#include <cstring>

#include "device/engine/isa/mnemonics.h"

namespace moorea::engine {
namespace {

constexpr u16 vectorCode(u32 number) { return code::kFirstVector + number; }

class Decoder {
 public:
  Decoder(u32 first, u32 second) : first_(first), second_(second) { out_.firstWord = first; }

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
  void name(Format format, unsigned opcode) {
    out_.format = format;
    out_.opcode = opcode;
    out_.mnemonic = mnemonicOf(format, opcode);
  }

  void takeLiteralIf(bool present) {
    if (!present) return;
    out_.literal = second_;
    out_.size = 8;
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
    takeLiteralIf(out_.sources[0] == code::kLiteral || out_.mnemonic.starts_with("v_madmk") ||
                  out_.mnemonic.starts_with("v_madak"));
    if (out_.sources[0] == code::kSdwa) {
      sdwa();
    } else if (out_.sources[0] == code::kDpp) {
      dpp();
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

  void dpp() {
    out_.size = 8;
    out_.sources[0] = vectorCode(field(second_, 7, 0));
    out_.modifiers.negate = perSource(20, 22);
    out_.modifiers.absolute = perSource(21, 23);
    out_.dpp = second_;
  }

  void twoWords() {
    out_.size = 8;
    switch (field(first_, 29, 26)) {
      case 0x0: return scalarMemory();
      case 0x4: return longVector();
      case 0x6: return localMemory();
      case 0x7: return flatMemory();
      case 0x8: return bufferMemory();
      default: return;
    }
  }

  void longVector() {
    const u32 opcode = field(first_, 25, 16);
    out_.result = vectorCode(field(first_, 7, 0));
    out_.maskResult = field(first_, 14, 8);
    for (unsigned i = 0; i < 3; ++i) out_.sources[i] = field(second_, 9 * i + 8, 9 * i);
    Modifiers& modifiers = out_.modifiers;
    modifiers.negate = field(second_, 31, 29);
    modifiers.absolute = field(first_, 10, 8);
    modifiers.selectHigh = field(first_, 14, 11);
    modifiers.clamp = bit(first_, 15);
    if (opcode >= 0x380) {
      name(Format::Vop3p, opcode - 0x380);
      modifiers.selectHigh &= 7;
      modifiers.selectHighForHigh = field(second_, 28, 27) | bit(first_, 14) << 2;
      return;
    }
    modifiers.outputScale = field(second_, 28, 27);
    if (opcode < 0x100) {
      name(Format::Vopc, opcode);
      out_.maskResult = field(first_, 7, 0);
    } else if (opcode < 0x140) {
      name(Format::Vop2, opcode - 0x100);
    } else if (opcode < 0x1c0) {
      name(Format::Vop1, opcode - 0x140);
    } else {
      name(Format::Vop3, opcode);
    }
  }

  void scalarMemory() {
    name(Format::Smem, field(first_, 25, 18));
    MemoryFields& memory = out_.memory;
    out_.result = memory.data[0] = field(first_, 12, 6);
    memory.base = 2 * field(first_, 5, 0);
    memory.coherent = bit(first_, 16);
    const bool hasImmediate = bit(first_, 17);
    if (hasImmediate) out_.immediate = signedField(second_, 20, 0);
    if (bit(first_, 14)) {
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
    name(Format::Ds, field(first_, 24, 17));
    vectorMemoryOperands();
    out_.memory.data[1] = vectorCode(field(second_, 23, 16));
    out_.memory.globalShare = bit(first_, 16);
    out_.immediate = field(first_, 15, 0);
  }

  void flatMemory() {
    constexpr std::array kSegments{Format::Flat, Format::Scratch, Format::Global, Format::Other};
    constexpr u32 kNoBase = 0x7f;
    name(kSegments[field(first_, 15, 14)], field(first_, 24, 18));
    vectorMemoryOperands();
    out_.memory.coherent = bit(first_, 16);
    out_.memory.toLocal = bit(first_, 13);
    if (out_.format == Format::Flat) {
      out_.immediate = field(first_, 11, 0);
      return;
    }
    out_.immediate = signedField(first_, 12, 0);
    if (field(second_, 22, 16) != kNoBase) out_.memory.base = field(second_, 22, 16);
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
    memory.toLocal = bit(first_, 16);
    memory.base = 4 * field(second_, 20, 16);
    memory.scalarOffset = field(second_, 31, 24);
  }

  u32 first_;
  u32 second_;
  Instruction out_;
};

}  // namespace

Instruction decode(ByteView bytes) {
  std::array<u32, 2> words{};
  std::memcpy(words.data(), bytes.data(), std::min(bytes.size(), sizeof words));
  Instruction instruction = Decoder(words[0], words[1]).decode();
  if (instruction.size > bytes.size()) instruction.mnemonic = {};
  return instruction;
}

}  // namespace moorea::engine
