#include "device/engine/observe/observers.h"

#include <algorithm>

#include "device/engine/kernel.h"

namespace moorea::engine {

SourceLine sourceOf(const Kernel& kernel, const Probe& probe) {
  const ProgramInfo& program = kernel.programInfo;
  const auto next = std::ranges::upper_bound(program.lines, probe.offset, {}, &LineEntry::address);
  if (next == program.lines.begin()) return {};
  const LineEntry& entry = *std::prev(next);
  if (entry.line == 0 || entry.file >= program.sourceFiles.size()) return {};
  const SourceFile& file = program.sourceFiles[entry.file];
  std::string_view text = file.text;
  for (u32 line = 1; line < entry.line && !text.empty(); ++line) {
    text.remove_prefix(std::min(text.find('\n'), text.size() - 1) + 1);
  }
  return {file.name, entry.line, text.substr(0, text.find_first_of("\r\n"))};
}

}  // namespace moorea::engine
