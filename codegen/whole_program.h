// What is done to a complete program before and after any backend.
#pragma once

#include <string_view>

#include "codegen/backend.h"

namespace llvm {
class LLVMContext;
}

namespace moorea {

/// Brings the frontend's module to the state that CodegenJob describes, and lists its kernels in `job.info`.
/// Throws if a kernel recurses or uses something undefined.
void prepareForBackend(const CodegenJob& job);

/// Marks every function but the kernels for the always-inline pass.
void inlineEverything(llvm::Module& module);

/// Gives each argument, and the hidden ones after them, the next offset that its alignment allows.
void layOutArguments(KernelInfo& kernel);

/// Reads those kernels, and only what they need, from a program's bitcode. The context owns the module.
llvm::Module& loadKernels(llvm::LLVMContext& context, ByteView bitcode, std::span<const KernelInfo> kernels);

/// Takes the bitcode out of an executable's description, and leaves only `kernel` listed. The context owns the module.
llvm::Module& reopenForOneKernel(llvm::LLVMContext& context, ProgramInfo& info, const std::string& kernel);

/// Throws if a kernel declares more local memory than a group may have.
void checkLocalMemory(const ProgramInfo& info);
std::string describeLocalExcess(std::string_view kernel, uint64_t bytes);

}  // namespace moorea
