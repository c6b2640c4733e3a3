// What the commands print for --json.
#pragma once

#include "device/device.h"
#include "runtime/compiler/program_cache.h"
#include "tools/cli/report.h"

namespace moorea::cli {

struct DeviceList {
  std::vector<device::Capabilities> usable;
  std::vector<std::string> absences;  ///< Why others are missing or unavailable.
};

/// One build is an object. Several are the list "targets", or "sweep" if they are of one.
std::string jsonOf(const std::vector<Report>& reports);
std::string jsonOf(const DeviceList& list);
std::string jsonOf(const ProgramCache& cache);

}  // namespace moorea::cli
