#pragma once

#include "device/engine/rows/row_table.h"
#include "device/engine/translate/step.h"

namespace moorea::engine {

enum class Masks : u8 { Keep, DropWhereHarmless };

/// Removes the steps that nothing depends on, and gives a cheaper row to those of which only a part is needed.
/// Dropping masks must come last, since the other passes assume that a step leaves inactive lanes alone.
void removeDeadCode(const RowTable& rows, std::vector<Block>& blocks, Masks masks);

}  // namespace moorea::engine
