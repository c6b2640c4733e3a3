#pragma once

#include "device/abi/target.h"

namespace moorea {

/// Gives an AMD target LLVM's own name for its processor, which may have gone by a code name such as "tahiti", and
/// that processor's architecture. Throws, with the names that there are, if LLVM knows none such.
Target resolveAmdTarget(Target target);

}  // namespace moorea
