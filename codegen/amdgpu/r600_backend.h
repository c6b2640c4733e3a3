#pragma once

#include "codegen/backend.h"

namespace moorea {

/// Makes a relocatable ELF32 object for a processor from before GCN. Its code can be read, but no device runs it.
Bytes generateR600Code(const CodegenJob& job);

}  // namespace moorea
