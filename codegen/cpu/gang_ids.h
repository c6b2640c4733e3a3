#pragma once

#include "codegen/cpu/group_function.h"

namespace moorea::cpu {

/// Fits an item function to the way that `plan` walks through groups: derives its ids where groups are merged or
/// flattened, and makes the items beyond the edge return at once, so that a gang can always start whole.
void adaptIds(llvm::Function& item, const GroupPlan& plan, const Specialization& known);

/// Makes the function take x for y and y for x in all its ids and sizes.
void exchangeAxes(llvm::Function& item);

}  // namespace moorea::cpu
