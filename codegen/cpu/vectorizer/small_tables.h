#pragma once

#include "codegen/cpu/vectorizer/access_groups.h"
#include "codegen/cpu/vectorizer/gang_builder.h"

namespace moorea::cpu {

/// Widens a load that stays within a small table as permutes of the whole table, or returns false.
/// `gather` makes one of the gang's vectors the ordinary way, from values that are vectors already.
bool widenTableLookup(GangBuilder& builder, const AccessGroup& group,
                      llvm::function_ref<llvm::Value*(unsigned)> gather);

/// Whether a load's offsets are computed from the items' places alone, and so may well lie close together.
/// If they are guessed to have a step, only a remainder makes it likely that the guess fails narrowly.
bool mayLieNearby(const GangBuilder& builder, const AccessGroup& group);

/// One vector's load of the fields at `root + offsets`, by permutes if the active lanes are close enough together.
/// At least one must be active.
Parts loadNearby(GangBuilder& builder, const AccessGroup& group, llvm::Value* root, llvm::Value* offsets,
                 llvm::Value* mask, llvm::function_ref<Parts()> otherwise);

}  // namespace moorea::cpu
