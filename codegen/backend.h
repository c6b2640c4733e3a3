#pragma once

#include "device/abi/compiler_protocol.h"
#include "frontend/build_options.h"

namespace llvm {
class Module;
class raw_ostream;
}  // namespace llvm

namespace moorea {

/// A whole program on its way to machine code.
struct CodegenJob {
  /// Unoptimised. Builtins are linked, printf is lowered, nothing recurses, and only kernels are external.
  /// It has the triple that the frontend ran with: amdgcn for AMD targets and nvptx64 for the others.
  llvm::Module& module;
  const BuildOptions& options;
  /// Holds the target and what reflection knows of each kernel: names, qualifiers, the required group size, and each
  /// argument's kind, size and alignment. The backend adds the symbol, the offsets and the machine code's figures.
  ProgramInfo& info;
  llvm::raw_ostream& log;
  Listings* listings = nullptr;  ///< To hand to emitObject().
  Inspection* inspection = nullptr;
};

// A backend is a function from a CodegenJob to a linked ELF shared object. It throws Error if it cannot make one.

}  // namespace moorea
