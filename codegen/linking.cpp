#include <lld/Common/Driver.h>
#include <sys/mman.h>

#include <cstdio>

#include "codegen/emission.h"
#include "device/abi/error.h"
#include "device/abi/file.h"

LLD_HAS_DRIVER(elf)

namespace moorea {
namespace {

std::string pathOf(const Descriptor& file) { return concat("/proc/self/fd/", file.number()); }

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

Bytes linkSharedObject(ByteView object, UndefinedSymbols undefined, llvm::raw_ostream& log) {
  // LLD knows only files. Those in memory need no temporary folder and leave nothing behind.
  const Descriptor input(memfd_create("object", MFD_CLOEXEC));
  const Descriptor output(memfd_create("image", MFD_CLOEXEC));
  require(input && output && writeAll(input, object), CL_BUILD_PROGRAM_FAILURE, "no memory is left to link in");
  const std::string inputPath = pathOf(input);
  std::vector<const char*> arguments{"ld.lld", "-shared", "-Bsymbolic", "--threads=1", inputPath.c_str(), "-o", "-"};
  if (undefined == UndefinedSymbols::Refuse) arguments.push_back("--no-undefined");

  const lld::Result result = runLinker(arguments, output, log);
  if (!result.canRunAgain) llvm::report_fatal_error("the linker failed", /*gen_crash_diag=*/false);
  std::optional<Bytes> image = readRegularFile(pathOf(output), SIZE_MAX);
  require(result.retCode == 0 && image, CL_BUILD_PROGRAM_FAILURE, "the machine code could not be linked");
  return std::move(*image);
}

}  // namespace moorea
