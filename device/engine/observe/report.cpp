#include "device/engine/observe/report.h"

#include <fcntl.h>

#include <nlohmann/json.hpp>

#include "device/abi/environment.h"
#include "device/abi/error.h"
#include "device/abi/file.h"

namespace moorea::engine {
namespace {

using Json = nlohmann::json;

Json toJson(const SourceLine& place, Json more) {
  more.update({{"file", place.file}, {"line", place.line}, {"text", place.text}});
  return more;
}

/// One write for each line keeps the lines of several processes apart.
void append(const Json& object) {
  const std::string path(setting(kReportVariable));
  const std::string line = object.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
  const Descriptor file(open(path.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  require(file && writeAll(file, std::as_bytes(std::span(line))), CL_OUT_OF_RESOURCES, "cannot write to '", path,
          "', which ", kReportVariable, " names");
}

}  // namespace

void reportChecked(std::string_view kernel) { append({{"type", "checked"}, {"kernel", kernel}}); }

void report(const Finding& finding) {
  Json sites = Json::array();
  for (const FindingSite& site : finding.sites) {
    sites.push_back(toJson(site, {{"action", site.action}, {"item", site.item}, {"items", site.items}}));
  }
  append({{"type", "finding"},
          {"kind", finding.kind},
          {"kernel", finding.kernel},
          {"message", finding.message},
          {"memory", finding.memory},
          {"sites", sites}});
}

void report(const Profile& profile) {
  Json lines = Json::array();
  for (const LineCounts& counts : profile.lines) {
    lines.push_back(toJson(counts, {{"instructions", counts.instructions},
                                    {"vector_instructions", counts.vectorInstructions},
                                    {"active_lanes", counts.activeLanes},
                                    {"local_accesses", counts.localAccesses},
                                    {"bank_conflicts", counts.bankConflicts},
                                    {"private_accesses", counts.privateAccesses},
                                    {"global_accesses", counts.globalAccesses},
                                    {"cache_lines", counts.cacheLines},
                                    {"ideal_cache_lines", counts.idealCacheLines}}));
  }
  append({{"type", "profile"},
          {"kernel", profile.kernel},
          {"groups", profile.groups},
          {"wave_width", profile.waveWidth},
          {"lines", lines}});
}

}  // namespace moorea::engine
