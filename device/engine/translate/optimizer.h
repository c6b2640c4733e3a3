#pragma once

#include "device/engine/rows/row_table.h"
#include "device/engine/translate/step.h"

namespace moorea::engine {

/// Rewrites steps as fewer and cheaper ones that give the same results, bit for bit. The first block is the entry.
/// `isDefaultMode` says that all arithmetic rounds to nearest and keeps denormals.
void optimize(const RowTable& rows, std::vector<Block>& blocks, bool isDefaultMode);

}  // namespace moorea::engine
