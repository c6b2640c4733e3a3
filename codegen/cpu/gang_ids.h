#pragma once

#include "codegen/cpu/group_function.h"

namespace moorea::cpu {

/// Fits an item function to the way that `plan` walks through groups: derives its ids where groups are merged or
/// flattened, and makes the items beyond the edge return at once, so that a gang can always start whole.
void adaptIds(llvm::Function& item, const GroupPlan& plan, const Specialization& known);

/// Makes x and another axis change places in all the function's ids and sizes.
void exchangeWithX(llvm::Function& item, unsigned axis);

}  // namespace moorea::cpu
