#include "codegen/emission.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include <mutex>

#include "codegen/codegen_passes.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

void initializeAmdgpu() {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeAMDGPUAsmParser();
}

// Private arrays moved to local memory, and padding there, would take from what the application counts on.
// Below its count of blocks for a huge function, CodeGenPrepare starts over after each change.
// Each run of LLD resets LLVM's options, so these are set for each build.
void setAmdgpuOptions() {
  for (const auto& [name, value] : {std::pair("disable-promote-alloca-to-lds", "true"),
                                    {"amdgpu-super-align-lds-globals", "false"},
                                    {"cgpp-huge-func", "200"}})
    llvm::cl::getRegisteredOptions().at(name)->addOccurrence(0, name, value);
}

void initializeNvptx() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
}

void initializeHost() {
  llvm::InitializeNativeTarget();
  llvm::InitializeNativeTargetAsmPrinter();
  llvm::InitializeNativeTargetAsmParser();
}

llvm::Triple prepareTriple(Architecture architecture) {
  static std::once_flag host;
  static std::once_flag amdgpu;
  if (architecture == Architecture::Cpu) {
    std::call_once(host, initializeHost);
    return llvm::Triple(llvm::sys::getProcessTriple());
  }
  if (architecture == Architecture::Nvptx) {
    static std::once_flag nvptx;
    std::call_once(nvptx, initializeNvptx);
    return llvm::Triple("nvptx64-nvidia-cuda");
  }
  std::call_once(amdgpu, initializeAmdgpu);
  setAmdgpuOptions();
  return llvm::Triple(architecture == Architecture::R600 ? "r600-unknown-unknown" : "amdgcn-amd-amdhsa");
}

llvm::SmallVector<char, 0> emit(llvm::Module& module, llvm::TargetMachine& machine, llvm::CodeGenFileType type) {
  llvm::SmallVector<char, 0> output;
  llvm::raw_svector_ostream stream(output);
  llvm::TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();
  CodegenPasses passes(module, machine);
  passes.add(new llvm::TargetLibraryInfoWrapperPass(library));
  require(!machine.addPassesToEmitFile(passes, stream, nullptr, type), CL_BUILD_PROGRAM_FAILURE,
          "LLVM cannot emit code for this target");
  passes.run(module);
  stopOnErrors(module.getContext());
  return output;
}

}  // namespace

std::unique_ptr<llvm::TargetMachine> createTargetMachine(const Target& target, llvm::CodeGenOptLevel level) {
  const llvm::Triple triple = prepareTriple(target.architecture);
  std::string error;
  const llvm::Target* backend = llvm::TargetRegistry::lookupTarget(triple, error);
  require(backend != nullptr, CL_BUILD_PROGRAM_FAILURE, error);
  llvm::TargetOptions options;
  options.MCOptions.AsmVerbose = true;
  std::unique_ptr<llvm::TargetMachine> machine(backend->createTargetMachine(
      triple, target.processor, llvm::join(target.features, ","), options, llvm::Reloc::PIC_, std::nullopt, level));
  require(machine && machine->getMCSubtargetInfo()->isCPUStringValid(target.processor), CL_BUILD_PROGRAM_FAILURE,
          "unknown processor '", target.processor, "'");
  return machine;
}

Bytes emitObject(llvm::Module& module, llvm::TargetMachine& machine, Listings* listings) {
  using enum llvm::CodeGenFileType;
  if (listings) {
    llvm::raw_string_ostream(listings->optimized) << module;
    const auto assembly = emit(*llvm::CloneModule(module), machine, AssemblyFile);
    listings->assembly.append(assembly.begin(), assembly.end());
  }
  // PTX exists only as text.
  const auto object = emit(module, machine, machine.getTargetTriple().isNVPTX() ? AssemblyFile : ObjectFile);
  return copyOf(std::as_bytes(std::span(object)));
}

}  // namespace moorea
