#pragma once

#include "codegen/cpu/tallies.h"
#include "codegen/cpu/vectorizer/barrier_regions.h"
#include "codegen/cpu/vectorizer/gang.h"
#include "device/abi/compiler_protocol.h"

namespace moorea::cpu {

/// How a group's gangs are to be run.
struct GroupPlan {
  Gang gang;
  bool hasBarriers = false;  ///< Yields count.
  bool yields = false;
  /// Groups have nothing to themselves, so their items may run in any order across them.
  bool independent = false;
  /// Independent groups that follow one another in x run as one wide group.
  bool merged = false;
  /// Gangs run along the group's linear ids, so that each vector is a sub-group.
  bool flat = false;
  std::vector<Tally> tallies;
  uint64_t frameBytes = 0;  ///< The private arrays of a gang.
};

struct GroupFunction {
  llvm::Function* function;  ///< A CpuKernelFunction.
  uint64_t sharedBytes;      ///< As in CpuKernelDescriptor.
  uint64_t gangBytes;
  bool mayContend;
};

/// Wraps a gang's function, which has an item function's parameters, in the loops over groups and gangs.
/// `gang` is inlined and erased.
GroupFunction makeGroupFunction(llvm::Function& gang, const GroupPlan& plan, const KernelInfo& info,
                                const Specialization& known);

}  // namespace moorea::cpu
