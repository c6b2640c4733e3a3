#pragma once

#include <map>

#include "device/engine/translate/step.h"

namespace moorea::engine {

/// A loaded code object.
struct Code {
  ByteView image;
  CodeOffset textBegin = 0;
  CodeOffset textEnd = 0;
  Generation generation = Generation::Gfx9;

  Address addressOf(CodeOffset offset) const { return reinterpret_cast<Address>(image.data()) + offset; }
  bool isText(i64 offset) const { return offset >= textBegin && offset < textEnd && offset % 4 == 0; }

  /// Outside the text, this is an instruction without a mnemonic.
  Instruction instructionAt(CodeOffset offset) const;
  /// Where a relative branch at `offset` leads: the end of the text if that would be outside it.
  CodeOffset branchTarget(CodeOffset offset, const Instruction& branch) const;
};

/// The start of each block that a kernel can reach, functions included, and whether its address is taken.
std::map<CodeOffset, bool> findBlocks(const Code& code, CodeOffset entry);

}  // namespace moorea::engine
