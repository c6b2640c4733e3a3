#pragma once

#include <set>

#include "codegen/cpu/group_function.h"
#include "codegen/cpu/scalar_passes.h"

namespace moorea::cpu {

struct Variant {
  Gang gang;
  bool mergesGroups;
  GroupFunction code;
};

struct KernelVariants {
  std::vector<Variant> variants;
  unsigned laneAxis = 0;  ///< As in CpuKernelDescriptor.
  uint64_t localBytes = 0;
  std::set<std::string> remarks;
};

/// Takes one kernel through every pass. Effort::Thorough gives several variants, and the others one.
/// `lanes` is the number of 32-bit values in the target's vectors.
KernelVariants makeVariants(llvm::Function& kernel, const KernelInfo& info, const Specialization& known,
                            llvm::TargetMachine& machine, Effort effort, unsigned lanes);

}  // namespace moorea::cpu
