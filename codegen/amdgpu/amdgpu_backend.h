#pragma once

#include "codegen/backend.h"

namespace moorea {

/// Makes a linked HSA code object.
Bytes generateAmdgpuCode(const CodegenJob& job);

/// Describes a code object that another toolchain made, or throws CL_INVALID_BINARY.
ProgramInfo describeForeignCodeObject(ByteView image);

/// Throws CL_INVALID_BINARY unless this driver can run such a code object on `target`.
void checkForeignCodeObject(ByteView image, const Target& target);

void noteOccupancy(const ProgramInfo& program, Inspection& inspection);

}  // namespace moorea
