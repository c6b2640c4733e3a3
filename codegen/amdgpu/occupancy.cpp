#include "codegen/amdgpu/occupancy.h"

#include <llvm/TargetParser/TargetParser.h>

namespace moorea {

uint32_t largestGroupForRegisters(const Target& target, const KernelInfo& kernel) {
  constexpr uint32_t kSimds = 4;
  const uint32_t registers = llvm::AMDGPU::getIsaVersion(target.processor).Major >= 10 ? 1024 : 256;
  return std::max(registers / alignUp(std::max(kernel.vectorRegisters, 1U), 4), 1U) * kSimds * kernel.groupSizeMultiple;
}

}  // namespace moorea
