// The parts of an Inspection that are found in the same way on every target.
#pragma once

#include "codegen/backend.h"

namespace llvm {
class DataLayout;
class Value;
}  // namespace llvm

namespace moorea {

/// Nothing unless `value` is a variable: one on the stack, or one that the module defines.
std::optional<uint64_t> sizeOfVariable(const llvm::Value& value, const llvm::DataLayout& layout);
/// As the source has it, provided that the context keeps names.
std::string nameOfVariable(const llvm::Value& variable);

/// Lists the local variables that each kernel has in `job.module` as it now stands, if the job is being inspected.
void noteLocalVariables(const CodegenJob& job);

/// The same for the private variables that are still in memory.
void notePrivateVariables(const CodegenJob& job);

/// Finds the size of each kernel's code in the executable `binary`.
void noteCodeSizes(const Binary& binary, Inspection& inspection);

}  // namespace moorea
