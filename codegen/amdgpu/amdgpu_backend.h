#pragma once

#include "codegen/backend.h"

namespace moorea {

/// Makes a linked HSA code object of version 5.
Bytes generateAmdgpuCode(const CodegenJob& job);

/// Describes a code object that another toolchain made. Throws CL_INVALID_BINARY unless it can run on `target`.
ProgramInfo describeForeignCodeObject(ByteView image, const Target& target);

}  // namespace moorea
