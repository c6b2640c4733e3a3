#pragma once

#include "codegen/backend.h"

namespace llvm {
class LLVMContext;
}

namespace moorea {

/// An ELF file that holds PTX, which the card's driver finishes. Keeps the program's bitcode in the job's `info`, if it
/// can be specialised.
Bytes generateNvptxCode(const CodegenJob& job);

/// Faster code for one kernel of the executable that `info` describes, which is changed to describe that code.
Bytes specializeNvptxCode(llvm::LLVMContext& context, const Specialization& known, ProgramInfo& info,
                          llvm::raw_ostream& log, Listings* listings = nullptr);

}  // namespace moorea
