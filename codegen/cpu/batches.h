// A program with many kernels is compiled in batches, each on a thread and in an LLVM context of its own.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <span>
#include <vector>

#include "device/abi/program_info.h"

namespace llvm {
class Module;
}

namespace moorea::cpu {

/// Cuts `kernels` into runs that are each worth a thread. The cuts do not depend on the machine, so nor does the
/// binary.
std::vector<std::span<KernelInfo>> batchesOf(const llvm::Module& module, std::span<KernelInfo> kernels);

/// Calls `work` with each index below `count`, on several threads. Throws what the first call to fail has thrown.
void forEachInParallel(size_t count, llvm::function_ref<void(size_t)> work);

}  // namespace moorea::cpu
