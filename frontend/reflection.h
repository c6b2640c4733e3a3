#pragma once

#include <string_view>

#include "device/abi/program_info.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace moorea {

/// `word` is such as "read_only".
cl_kernel_arg_access_qualifier accessQualifierNamed(std::string_view word);

bool isKernel(const llvm::Function& function);

/// What the source says of each kernel in `module`, in the order of the source: all that does not depend on the
/// machine code. `usesPrintf` is left to printf's lowering.
std::vector<KernelInfo> reflectKernels(const llvm::Module& module);

/// Sets `neverWritten` for the buffers that the optimiser has shown a kernel only to read.
void noteReadOnlyBuffers(const llvm::Function& kernel, KernelInfo& info);

}  // namespace moorea
