#pragma once

#include <memory>

#include "device/abi/compiler_protocol.h"
#include "frontend/build_options.h"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace moorea {

/// Turns the request's OpenCL C into unoptimised IR, or returns null if it has errors.
/// Adds to the reply's log, and fills in what the cache must know and the records of the reply's inspection.
std::unique_ptr<llvm::Module> compileSource(llvm::LLVMContext& context, const CompileRequest& request,
                                            const BuildOptions& options, CompileReply& reply);

}  // namespace moorea
