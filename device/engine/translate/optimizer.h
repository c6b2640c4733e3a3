#pragma once

#include "device/engine/rows/row_table.h"
#include "device/engine/translate/step.h"

namespace moorea::engine {

/// Rewrites steps as fewer and cheaper ones that give the same results, bit for bit. The first block is the entry.
void optimize(const RowTable& rows, std::vector<Block>& blocks);

}  // namespace moorea::engine
