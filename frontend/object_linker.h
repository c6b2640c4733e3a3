// Separate compilation. An object or a library is a program binary that holds bitcode and no machine code.
#pragma once

#include <memory>

#include "device/abi/program_info.h"
#include "frontend/build_options.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace moorea {

/// Records in `module` those of the options that matter when it becomes machine code.
void recordOptions(llvm::Module& module, const BuildOptions& options);

/// Applies what the objects in `module` recorded. They get only the liberties that all of them gave.
void recallOptions(const llvm::Module& module, BuildOptions& options);

Bytes bitcodeOf(const llvm::Module& module);

/// Joins objects and libraries that were compiled for `target`. Throws if they clash.
std::unique_ptr<llvm::Module> linkObjects(llvm::LLVMContext& context, const std::vector<Bytes>& binaries,
                                          const Target& target);

}  // namespace moorea
