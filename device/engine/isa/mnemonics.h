#pragma once

#include <string>

#include "device/engine/isa/instruction.h"

namespace moorea::engine {

/// The name of an opcode, or nothing. Names key the rows of semantics, so a generation only has to number them.
std::string_view mnemonicOf(Generation generation, Format format, unsigned opcode);

/// Generations spell some instructions differently, or the same for different things. We use gfx9's spelling.
std::string commonSpelling(Generation generation, std::string mnemonic);

}  // namespace moorea::engine
