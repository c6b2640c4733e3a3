#pragma once

#include <string_view>

#include "device/engine/isa/instruction.h"

namespace moorea::engine {

/// The name of an opcode, or nothing. Names key the rows of semantics, so a generation only has to number them.
std::string_view mnemonicOf(Format format, unsigned opcode);

}  // namespace moorea::engine
