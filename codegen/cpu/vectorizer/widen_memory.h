#pragma once

#include "codegen/cpu/vectorizer/access_groups.h"
#include "codegen/cpu/vectorizer/gang_builder.h"

namespace moorea::cpu {

/// Loads or stores a group's fields for the active items. An inactive item never touches the kernel's memory, and
/// nothing is assumed of alignment.
void widenAccess(GangBuilder& builder, const AccessGroup& group);

}  // namespace moorea::cpu
