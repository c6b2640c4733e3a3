// The parts of an Inspection that are found in the same way on every target.
#pragma once

#include "codegen/backend.h"

namespace moorea {

/// Lists the local variables that each kernel has in `job.module` as it now stands, if the job is being inspected.
void noteLocalVariables(const CodegenJob& job);

/// The same for the private variables that are still in memory.
void notePrivateVariables(const CodegenJob& job);

/// Finds the size of each kernel's code in the executable `binary`.
void noteCodeSizes(const Binary& binary, Inspection& inspection);

}  // namespace moorea
