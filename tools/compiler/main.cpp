#include <llvm/IR/LLVMContext.h>

#include <cstdio>
#include <string_view>

#include "device/abi/file.h"
#include "device/abi/serialization.h"
#include "tools/compiler/actions.h"
#include "tools/compiler/server.h"

namespace moorea {
namespace {

constexpr const char* kUsage =
    "The Moorea driver starts this program. To compile a file, use `moorea compile`.\n"
    "To repeat builds under a debugger or a profiler, give it .request files from MOOREA_DUMP_DIR.\n";

bool replay(const char* path) {
  const std::optional<Bytes> request = readRegularFile(path, SIZE_MAX);
  if (!request) {
    std::fputs(kUsage, stderr);
    return false;
  }
  llvm::LLVMContext context;
  const CompileReply reply = answer(decodeRequest(*request), context);
  std::fputs(reply.log.c_str(), stderr);
  return reply.status == CL_SUCCESS;
}

}  // namespace
}  // namespace moorea

// Stands in for the parts of LLVM that a static link leaves out.
extern "C" void mooreaDoNothing() {}

int main(int count, char** arguments) try {
  if (count == 2 && arguments[1] == std::string_view("--serve")) moorea::serve();
  bool succeeded = moorea::replay(count > 1 ? arguments[1] : "");
  for (int i = 2; i < count; ++i) succeeded &= moorea::replay(arguments[i]);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::fprintf(stderr, "moorea-compiler: %s\n", error.what());
  return EXIT_FAILURE;
}
