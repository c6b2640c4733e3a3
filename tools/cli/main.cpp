#include <fstream>
#include <iostream>

#include "device/abi/byte_io.h"
#include "device/abi/file.h"
#include "device/cpu/host_target.h"
#include "runtime/compiler_client.h"

int main(int count, char** arguments) {
  using namespace moorea;
  CompileRequest request{.target = {Architecture::Amdgcn, "gfx900", {}}};
  std::string output = "/dev/stdout";
  std::string emit = "binary";
  for (int i = 2; i < count; ++i) {
    const std::string word = arguments[i];
    if (word == "--target" && ++i < count)
      request.target = arguments[i] == std::string("cpu") ? device::hostTarget() : Target{.processor = arguments[i]};
    else if (word == "--emit" && ++i < count)
      emit = arguments[i];
    else if (word == "-o" && ++i < count)
      output = arguments[i];
    else if (word.starts_with('-'))
      request.options += word + ' ';
    else
      request.sourcePath = word;
  }
  const std::optional<Bytes> source = readRegularFile(request.sourcePath, kSourceLimit);
  if (!source) {
    std::cerr << "usage: moorea compile FILE [--target T] [--emit binary|asm|llvm|input] [-o OUT] [build options]\n";
    return 2;
  }
  request.source = textOf(*source);
  request.wantsListings = emit != "binary";
  const CompileReply reply = compile(request);
  std::cerr << reply.log;
  std::ofstream(output) << (emit == "asm"     ? reply.listings.assembly
                            : emit == "llvm"  ? reply.listings.optimized
                            : emit == "input" ? reply.listings.unoptimized
                                              : textOf(reply.binary.image));
  return reply.status != CL_SUCCESS;
}
