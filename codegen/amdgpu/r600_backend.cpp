#include "codegen/amdgpu/r600_backend.h"

#include <llvm/IR/Module.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Target/TargetMachine.h>

#include <algorithm>

#include "codegen/emission.h"
#include "codegen/inspection.h"
#include "codegen/whole_program.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

/// What the section .AMDGPU.config holds for each kernel: three control registers, each with its address.
struct Configuration {
  uint32_t resourcesAddress, resources;
  uint32_t controlAddress, control;
  uint32_t localAddress, localWords;
};

void layOutR600Arguments(KernelInfo& kernel) {
  uint32_t end = 36;  // The group counts and the global and local sizes come first.
  for (ArgumentInfo& argument : kernel.arguments) {
    argument.offset = alignUp(end, argument.alignment);
    end = argument.offset + argument.size;
    kernel.kernargAlignment = std::max(kernel.kernargAlignment, argument.alignment);
  }
  kernel.kernargSize = alignUp(end, 16);
}

std::vector<Configuration> configurationsIn(const llvm::object::ObjectFile& file) {
  std::vector<Configuration> configurations;
  for (const llvm::object::SectionRef section : file.sections()) {
    if (llvm::cantFail(section.getName()) != ".AMDGPU.config") continue;
    ByteView rest = bytesOfText(llvm::cantFail(section.getContents()));
    for (; rest.size() >= sizeof(Configuration); rest = rest.subspan(sizeof(Configuration)))
      configurations.push_back(readValue<Configuration>(rest));
  }
  return configurations;
}

}  // namespace

Bytes generateR600Code(const CodegenJob& job) {
  require(job.info.printfFormats.empty(), CL_BUILD_PROGRAM_FAILURE, job.info.target.processor, " has no printf");
  inlineEverything(job.module);  // The processor has no calls.
  const auto machine = createTargetMachine(job.info.target);
  runPasses(job.module, *machine, "default<O2>");
  noteLocalVariables(job);
  Bytes object = emitObject(job.module, *machine, job.listings);

  const auto file = llvm::cantFail(llvm::object::ELF32LEObjectFile::create({textOf(object), "object"}));
  const std::vector<Configuration> configurations = configurationsIn(file);
  require(configurations.size() == job.info.kernels.size(), CL_BUILD_PROGRAM_FAILURE,
          "the object does not describe each kernel");
  for (auto [kernel, configuration] : llvm::zip(job.info.kernels, configurations)) {
    kernel.symbol = kernel.name;
    kernel.vectorRegisters = configuration.resources & 0xff;
    kernel.localBytes = configuration.localWords * 4;
    kernel.maxGroupSize = 256;
    kernel.groupSizeMultiple = 64;
    layOutR600Arguments(kernel);
  }
  for (const llvm::object::ELFSymbolRef symbol : file.symbols())
    if (job.inspection && symbol.getELFType() == llvm::ELF::STT_FUNC)
      job.inspection->kernels[llvm::cantFail(symbol.getName()).str()].codeBytes = symbol.getSize();
  return object;
}

}  // namespace moorea
