#include "device/engine/test_support.h"

#include <sys/mman.h>

#include <cstdio>
#include <cstring>
#include <memory>

#include "device/abi/error.h"
#include "device/abi/file.h"
#include "device/engine/isa/instruction.h"

namespace moorea::engine {

std::string runAssembler(const std::string& options, const std::string& input) {
  const Descriptor file(memfd_create("input", 0));
  require(writeAll(file, std::as_bytes(std::span(input))), CL_OUT_OF_RESOURCES, "cannot keep the assembler's input");
  const std::string command =
      concat("'" LLVM_MC "' -triple=amdgcn-amd-amdhsa ", options, " /dev/fd/", file.number(), " 2>/dev/null");
  // NOLINTNEXTLINE(bugprone-command-processor)
  const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "r"), pclose);
  require(pipe != nullptr, CL_OUT_OF_RESOURCES, "cannot run ", command);
  std::string output;
  for (int byte = 0; (byte = std::fgetc(pipe.get())) != EOF;) output += static_cast<char>(byte);
  return output;
}

LoneWave::LoneWave(size_t bytes) : memory_(bytes) {
  std::memset(memory_.data(), 0, bytes);
  (*this)->set(scalarOffset(code::kExec), kAllLanes);
  (*this)->budget = INT32_MAX;
}

}  // namespace moorea::engine
