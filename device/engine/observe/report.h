// What observers have to say. They append it to the file that MOOREA_REPORT names, one JSON object on each line:
//
//   {"type": "checked", "kernel": "sum"}
//   {"type": "finding", "kind": "data-race", "kernel": "sum", "message": "...", "memory": "local argument 'tile'",
//    "sites": [{"file": "a.cl", "line": 7, "text": "...", "action": "read", "item": [3, 0, 0], "items": 32}, ...]}
//   {"type": "profile", "kernel": "sum", "groups": 4, "lines": [{"file": "a.cl", "line": 7, "text": "...", ...}]}
//
// The members are those of the structs below, in snake case. A finding is written once for each kernel, kind and line;
// a profile once for each launch; "checked" at a kernel's first launch.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace moorea::engine {

constexpr const char* kReportVariable = "MOOREA_REPORT";

/// Line 0 is code that has no line, such as a kernel's set-up.
struct SourceLine {
  std::string_view file;
  uint32_t line = 0;
  std::string_view text;
};

struct FindingSite : SourceLine {
  std::string_view action;         ///< "read", "write", "atomic" or "barrier".
  std::array<uint64_t, 3> item{};  ///< The global id of the first work-item at fault.
  uint32_t items = 1;              ///< How many of its wave were, at that moment.
};

struct Finding {
  /// "out-of-bounds", "read-only-write", "write-only-read", "data-race", "uninitialized-read", "divergent-barrier"
  /// or "missing-wait".
  std::string_view kind;
  std::string_view kernel;
  std::string message;             ///< One sentence for a headline, without the kernel, the line or the work-item.
  std::string memory;              ///< Empty if no memory is involved.
  std::vector<FindingSite> sites;  ///< A race has two: this access, then the earlier one.
};

/// Each count is of instructions that a whole wave ran, or a sum over those.
struct LineCounts : SourceLine {
  uint64_t instructions = 0;
  uint64_t vectorInstructions = 0;
  uint64_t activeLanes = 0;  ///< In the vector instructions, out of `waveWidth` for each.
  uint64_t localAccesses = 0;
  uint64_t bankConflicts = 0;  ///< Passes over the banks beyond the fewest that could have served.
  uint64_t privateAccesses = 0;
  uint64_t globalAccesses = 0;
  uint64_t cacheLines = 0;       ///< Of 64 bytes, that the global accesses touched.
  uint64_t idealCacheLines = 0;  ///< The fewest that could have held the same bytes.
};

struct Profile {
  std::string_view kernel;
  uint64_t groups = 0;
  uint32_t waveWidth = 0;
  std::vector<LineCounts> lines;
};

void reportChecked(std::string_view kernel);
void report(const Finding& finding);
void report(const Profile& profile);

}  // namespace moorea::engine
