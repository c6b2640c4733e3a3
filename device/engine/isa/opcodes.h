// Each generation's numbering of instructions, under the names that LLVM gives them there.
#pragma once

#include <span>

#include "device/engine/isa/instruction.h"

namespace moorea::engine {

struct OpcodeList {
  Format format;  ///< Flat stands for Global and Scratch too.
  /// Consecutive opcodes from 0, without their first word, each followed by a space. "2c:name" goes on from 0x2c.
  std::string_view names;
};

std::span<const OpcodeList> gfx6Opcodes();
/// Only where gfx8 differs from gfx9.
std::span<const OpcodeList> gfx8Opcodes();
std::span<const OpcodeList> gfx9Opcodes();
std::span<const OpcodeList> gfx10Opcodes();

}  // namespace moorea::engine
