#pragma once

#include "device/engine/translate/program.h"

namespace moorea::engine {

/// Lays out a wave's memory and turns the steps into the program's operations.
void emit(const RowTable& rows, const Code& code, const std::vector<Block>& blocks, Program& program);

}  // namespace moorea::engine
