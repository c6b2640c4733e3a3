// A machine instruction with its fields taken apart, in terms that every generation shares.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "device/engine/integers.h"

namespace moorea::engine {

enum class Generation : u8 { Gfx6, Gfx8, Gfx9, Gfx10 };

enum class Format : u8 {
  Sop2,
  Sopk,
  Sop1,
  Sopc,
  Sopp,
  Smem,
  Vop2,
  Vop1,
  Vopc,
  Vop3,
  Vop3p,
  Ds,
  Flat,
  Global,
  Scratch,
  Mubuf,
  Other,  ///< Graphics, or no instruction at all.
};

/// Operand codes. Those below kFirstInteger are scalar registers.
namespace code {
constexpr u16 kVcc = 106;
constexpr u16 kM0 = 124;
constexpr u16 kNull = 125;
constexpr u16 kExec = 126;
constexpr u16 kFirstInteger = 128;  ///< Zero, then 1 to 64, then -1 to -16.
constexpr u16 kFirstNegative = 193;
constexpr u16 kLastInteger = 208;
constexpr u16 kDpp8 = 233;
constexpr u16 kDpp8FromInactive = 234;
constexpr u16 kSharedBase = 235;
constexpr u16 kSharedLimit = 236;
constexpr u16 kPrivateBase = 237;
constexpr u16 kPrivateLimit = 238;
constexpr u16 kFirstFloat = 240;
constexpr u16 kLastFloat = 248;
constexpr u16 kSdwa = 249;
constexpr u16 kDpp = 250;
constexpr u16 kVccIsZero = 251;
constexpr u16 kExecIsZero = 252;
constexpr u16 kScc = 253;
constexpr u16 kLiteral = 255;
constexpr u16 kFirstVector = 256;
constexpr u16 kNone = 512;
}  // namespace code

/// Sub-dword addressing: which byte or word of each operand an instruction uses.
struct Sdwa {
  static constexpr u8 kWholeDword = 6;
  enum class Unused : u8 { Zero, SignExtend, Preserve };

  std::array<u8, 2> sourceSelect{};  ///< Bytes 0 to 3, then words 0 and 1.
  u8 signExtend = 0;                 ///< A bit per source.
  u8 resultSelect = kWholeDword;
  Unused unused = Unused::Zero;
};

/// The first source comes from another lane.
struct Dpp {
  static constexpr u32 kWithinEight = 1 << 24;

  u32 control = 0;  ///< DPP_CTRL, or else kWithinEight and three bits for each of eight lanes.
  u8 enabledRows = 15;
  u8 enabledBanks = 15;
  bool readsZero = true;  ///< If the other lane is missing. Otherwise this one is switched off.
  bool readsInactive = false;
};

/// The fields of VOP3 and its relatives. Masks have a bit per source; bit 3 of `selectHigh` is for the result.
struct Modifiers {
  u8 negate = 0;
  u8 absolute = 0;  ///< In a packed instruction: negates the high halves.
  u8 selectHigh = 0;
  u8 selectHighForHigh = 0;
  u8 outputScale = 0;
  bool clamp = false;
};

struct MemoryFields {
  u16 address = code::kNone;
  u16 base = code::kNone;  ///< A scalar address, or a buffer descriptor.
  u16 scalarOffset = code::kNone;
  std::array<u16, 2> data{code::kNone, code::kNone};
  bool coherent = false;  ///< GLC, which also makes an atomic return the old value.
  bool hasOffset = false;
  bool hasIndex = false;
  bool hasFullAddress = false;  ///< A buffer access with 64 bits per lane, on gfx6.
  bool toLocal = false;         ///< A load that lands in local memory.
  bool globalShare = false;
};

struct Instruction {
  Format format = Format::Other;

  std::string_view mnemonic;  ///< As LLVM spells it for gfx9, without an encoding suffix. Empty if there is none.
  u32 firstWord = 0;
  u32 size = 4;

  u16 result = code::kNone;
  u16 maskResult = code::kVcc;  ///< Takes a comparison or a carry.
  std::array<u16, 3> sources{code::kNone, code::kNone, code::kNone};
  u32 literal = 0;
  i32 immediate = 0;  ///< A 16-bit constant with its sign, or a memory offset.

  Modifiers modifiers;
  std::optional<Sdwa> sdwa;
  std::optional<Dpp> dpp;
  MemoryFields memory;
};

}  // namespace moorea::engine
