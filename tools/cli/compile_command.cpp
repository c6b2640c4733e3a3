#include <unistd.h>

#include "device/abi/byte_io.h"
#include "device/abi/error.h"
#include "runtime/compiler_client.h"
#include "tools/cli/input.h"
#include "tools/cli/terminal.h"

namespace moorea::cli {
namespace {

std::string_view outputOf(const CompileReply& reply, std::string_view emit) {
  if (emit == "asm") return reply.listings.assembly;
  if (emit == "llvm") return reply.listings.optimized;
  if (emit == "input") return reply.listings.unoptimized;
  const Binary& binary = reply.binary;
  return textOf(binary.info.target.architecture == Architecture::R600 ? binary.info.intermediate : binary.image);
}

}  // namespace

ExitStatus CompileCommand::run() const {
  require(emit != "binary" || output != "-" || !isatty(STDOUT_FILENO), CL_INVALID_VALUE,
          "name a file for the binary with -o, or ask for text with --emit asm");
  CompileRequest request = sourceRequestFor(input, target);
  request.wantsListings = emit != "binary";
  const CompileReply reply = compile(request);
  if (!reportBuild(reply)) return kFailure;
  writeOutput(outputOf(reply, emit), output);
  return kSuccess;
}

}  // namespace moorea::cli
