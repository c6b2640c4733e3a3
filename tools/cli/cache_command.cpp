#include "runtime/compiler/program_cache.h"
#include "tools/cli/commands.h"
#include "tools/cli/json_output.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

std::string inMebibytes(uint64_t bytes) {
  const uint64_t tenths = divideUp(bytes * 10, 1 << 20);
  return concat(tenths / 10, '.', tenths % 10, " MiB");
}

std::string describe(const ProgramCache& cache) {
  if (cache.folder().empty()) return "There is no cache, since there is no home folder. MOOREA_CACHE_DIR names one.\n";
  const ProgramCache::Usage usage = cache.usage();
  Table table("l");
  table.add({"folder", cache.folder()});
  table.add({"entries", usage.entries});
  table.add({"size", inMebibytes(usage.bytes)});
  table.add({"limit", cache.enabled() ? inMebibytes(cache.capacity()) : "0: the cache is off"});
  return table.text(0);
}

}  // namespace

ExitStatus CacheCommand::run() const {
  const ProgramCache cache = ProgramCache::standard();
  if (clear) cache.shrinkTo(0);
  writeOutput(json ? jsonOf(cache) : describe(cache));
  if (!clear || cache.usage().entries == 0) return kSuccess;
  complain("some entries could not be removed");
  return kFailure;
}

}  // namespace moorea::cli
