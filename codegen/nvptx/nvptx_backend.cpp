#include "codegen/nvptx/nvptx_backend.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>

#include <list>

#include "codegen/emission.h"
#include "codegen/nvptx/instructions.h"
#include "codegen/nvptx/kernel_entry.h"
#include "codegen/whole_program.h"
#include "device/abi/elf_writer.h"
#include "device/abi/error.h"
#include "device/abi/nvptx_abi.h"
#include "frontend/address_spaces.h"
#include "frontend/object_linker.h"

using namespace llvm;

namespace moorea {
namespace {

// Earlier cards lack scoped atomics, and later ones run the last of these. The version is that of CUDA 11.8.
constexpr StringLiteral kProcessors[] = {"sm_70", "sm_72", "sm_75", "sm_80", "sm_86", "sm_87", "sm_89", "sm_90"};
constexpr const char* kPtxVersion = "+ptx78";

std::unique_ptr<TargetMachine> machineFor(const moorea::Target& target) {
  require(is_contained(kProcessors, target.processor), CL_INVALID_DEVICE, "unknown target '", target.processor,
          "'. NVIDIA's targets are ", join(std::begin(kProcessors), std::end(kProcessors), ", "));
  return createTargetMachine({Architecture::Nvptx, target.processor, {kPtxVersion}});
}

// Specialised code is a module of its own, and would have its own copy of such a variable.
bool hasProgramVariables(const Module& module) {
  return any_of(module.globals(), [](const GlobalVariable& variable) {
    return variable.getAddressSpace() == space::kGlobal && !variable.isConstant();
  });
}

// Whatever the source calls things, no name may be one of PTX's words or have a character that it does not allow.
void nameSafely(GlobalValue& value, StringRef prefix) {
  std::string name = (prefix + value.getName()).str();
  std::ranges::replace_if(name, [](char character) { return !isAlnum(character); }, '_');
  value.setName(name);
  while (value.getName() != name) value.setName(name += '_');
}

Bytes emitPtx(Module& module, TargetMachine& machine, Listings* listings) {
  for (GlobalValue& value : module.global_values())
    if (value.hasLocalLinkage()) nameSafely(value, "m_");
  for (const Function& function : module)
    require(!function.isDeclaration() || function.isIntrinsic() || function.use_empty(), CL_BUILD_PROGRAM_FAILURE, "'",
            function.getName().str(), "' is not available on NVIDIA cards");
  machine.Options.MCOptions.AsmVerbose = false;
  Bytes ptx = emitObject(module, machine, listings);
  ptx.emplace_back();
  Bytes image = emptyElfFile();
  appendSection(image, kPtxSection, ptx);
  return image;
}

// Kernels for cards count on their short loops being unrolled, far beyond LLVM's usual limit.
void optimizeForCard(Module& module, TargetMachine& machine) {
  cl::Option& threshold = *cl::getRegisteredOptions().at("unroll-threshold");
  const scope_exit restore([&] { threshold.reset(); });
  threshold.addOccurrence(0, threshold.ArgStr, "1500");
  runPasses(module, machine, "default<O3>");
}

/// Without `known`, the code holds for any launch.
Bytes generate(Module& module, TargetMachine& machine, ProgramInfo& info, const Specialization* known, bool optimize,
               Listings* listings) {
  nvptx::prepareCallees(module);
  std::list<nvptx::KernelEntry> entries;
  for (KernelInfo& kernel : info.kernels) {
    Function& entry = entries.emplace_back(module, kernel, known).function();
    nameSafely(entry, "k_");
    kernel.symbol = entry.getName();
  }
  runPasses(module, machine, "globaldce,always-inline,globaldce");
  for (nvptx::KernelEntry& entry : entries) entry.resolveLaunch();
  const bool synchronizes = nvptx::lowerSynchronization(module);
  runPasses(module, machine, "function(sroa,early-cse,simplifycfg,infer-address-spaces),cgscc(function-attrs)");
  for (nvptx::KernelEntry& entry : entries) entry.describeBuffers(synchronizes);

  if (optimize) optimizeForCard(module, machine);
  for (nvptx::KernelEntry& entry : entries) entry.placeLocalVariables();
  nvptx::moveConstantsToGlobalMemory(module);
  nvptx::chooseInstructions(module, machine.getTargetCPU() >= "sm_80");
  runPasses(module, machine, "function(dce),globaldce");
  return emitPtx(module, machine, listings);
}

}  // namespace

Bytes generateNvptxCode(const CodegenJob& job) {
  const auto machine = machineFor(job.info.target);
  StripDebugInfo(job.module);
  job.module.setTargetTriple(machine->getTargetTriple());
  job.module.setDataLayout(machine->createDataLayout());
  nvptx::useTranscendentalUnit(job.module, job.options.relaxedMath);
  if (job.options.optimize && !hasProgramVariables(job.module)) job.info.intermediate = bitcodeOf(job.module);
  for (KernelInfo& kernel : job.info.kernels) {
    layOutArguments(kernel);
    kernel.maxGroupSize = kNvptxMaxGroupSize;
    kernel.groupSizeMultiple = kNvptxWarpSize;
  }
  return generate(job.module, *machine, job.info, nullptr, job.options.optimize, job.listings);
}

Bytes specializeNvptxCode(LLVMContext& context, const Specialization& known, ProgramInfo& info, raw_ostream&,
                          Listings* listings) {
  return generate(reopenForOneKernel(context, info, known.kernel), *machineFor(info.target), info, &known, true,
                  listings);
}

}  // namespace moorea
