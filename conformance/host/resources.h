// What this process holds, as the kernel counts it.
#pragma once

#include <filesystem>
#include <string>

#include "conformance/support/process.h"

namespace moorea::test {

inline size_t entriesIn(const std::string& folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

inline size_t threadCount() { return entriesIn("/proc/self/task"); }
inline size_t descriptorCount() { return entriesIn("/proc/self/fd"); }

/// A figure such as "VmRSS", in the unit of the status file.
inline size_t statusFigure(const std::string& name) {
  const std::string status = readFile("/proc/self/status");
  return std::stoull(status.substr(status.find('\n' + name + ':') + name.size() + 2));
}

}  // namespace moorea::test
