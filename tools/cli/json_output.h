// What the commands print for --json.
#pragma once

#include "device/registry.h"
#include "runtime/compiler/program_cache.h"
#include "tools/cli/report.h"

namespace moorea::cli {

/// One build is an object. Several are the list "targets", or "sweep" if they are of one.
std::string jsonOf(const std::vector<Report>& reports);
std::string jsonOf(const device::Discovery& discovery);
std::string jsonOf(const ProgramCache& cache);

}  // namespace moorea::cli
