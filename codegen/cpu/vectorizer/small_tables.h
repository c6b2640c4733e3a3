#pragma once

#include "codegen/cpu/vectorizer/access_groups.h"
#include "codegen/cpu/vectorizer/gang_builder.h"

namespace moorea::cpu {

/// Widens a load that stays within a small table as permutes of the whole table, or returns false.
/// `gather` makes one of the gang's vectors the ordinary way, from values that are vectors already.
bool widenTableLookup(GangBuilder& builder, const AccessGroup& group,
                      llvm::function_ref<llvm::Value*(unsigned)> gather);

}  // namespace moorea::cpu
