#pragma once

#include "codegen/backend.h"

namespace llvm {
class LLVMContext;
}

namespace moorea {

/// Code for any group size and any arguments, made quickly. Keeps the program's bitcode in the job's `info`.
Bytes generateCpuCode(CodegenJob job);

/// Faster code for one kernel of the executable that `info` describes, which is changed to describe that code.
Bytes specializeCpuCode(llvm::LLVMContext& context, const Specialization& known, ProgramInfo& info,
                        llvm::raw_ostream& log, Listings* listings = nullptr);

}  // namespace moorea
