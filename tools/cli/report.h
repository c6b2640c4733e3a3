#pragma once

#include "device/abi/compiler_protocol.h"

namespace moorea::cli {

/// One build of the inspected file.
struct Report {
  std::string target;
  std::string definition;  ///< Such as "N=64", in a sweep.
  bool built = false;
  std::vector<KernelInfo> kernels;
  Inspection inspection;

  const KernelInfo* find(const std::string& name) const {
    for (const KernelInfo& kernel : kernels)
      if (kernel.name == name) return &kernel;
    return nullptr;
  }
  /// Every kernel has an entry.
  const KernelInspection& detailsOf(const KernelInfo& kernel) const { return inspection.kernels.at(kernel.name); }
};

inline uint64_t spillsOf(const KernelInfo& kernel) { return uint64_t{kernel.vectorSpills} + kernel.scalarSpills; }

/// The builds side by side, a column each.
std::string describeTargets(const std::vector<Report>& reports);

/// The builds of a sweep, a row each.
std::string describeSweep(const std::vector<Report>& reports);

}  // namespace moorea::cli
