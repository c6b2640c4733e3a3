#include <lld/Common/Driver.h>

#include <cstdio>
#include <deque>

#include "codegen/emission.h"
#include "device/abi/error.h"
#include "device/abi/file.h"

LLD_HAS_DRIVER(elf)

namespace moorea {
namespace {

// LLD writes to any named output by way of a temporary file beside it, so standard output is the way into memory.
lld::Result runLinker(llvm::ArrayRef<const char*> arguments, const Descriptor& output, llvm::raw_ostream& log) {
  std::fflush(stdout);
  const Descriptor standardOutput(dup(STDOUT_FILENO));
  dup2(output.number(), STDOUT_FILENO);
  const lld::Result result = lld::lldMain(arguments, log, log, {{lld::Gnu, &lld::elf::link}});
  dup2(standardOutput.number(), STDOUT_FILENO);
  return result;
}

}  // namespace

Bytes linkSharedObject(std::span<const Bytes> objects, UndefinedSymbols undefined, llvm::raw_ostream& log) {
  const MemoryFile output;
  std::vector<const char*> arguments{"ld.lld", "-shared", "-Bsymbolic", "--threads=1", "-o", "-"};
  std::deque<MemoryFile> inputs;
  for (const Bytes& object : objects) arguments.push_back(inputs.emplace_back(object).path().c_str());
  if (undefined == UndefinedSymbols::Refuse) arguments.push_back("--no-undefined");

  const lld::Result result = runLinker(arguments, output.descriptor(), log);
  if (!result.canRunAgain) llvm::reportFatalUsageError("the linker failed");
  require(result.retCode == 0, CL_BUILD_PROGRAM_FAILURE, "the machine code could not be linked");
  return output.content();
}

}  // namespace moorea
