#include "codegen/amdgpu/amdgpu_backend.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/AMDHSAKernelDescriptor.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/amdgpu/access_guards.h"
#include "codegen/amdgpu/hsa_metadata.h"
#include "codegen/amdgpu/processors.h"
#include "codegen/amdgpu/scalar_friendly.h"
#include "codegen/emission.h"
#include "codegen/inspection.h"
#include "codegen/line_table.h"
#include "codegen/whole_program.h"
#include "device/abi/byte_io.h"
#include "device/abi/elf_file.h"
#include "device/abi/elf_writer.h"
#include "device/abi/error.h"
#include "frontend/address_spaces.h"
#include "frontend/reflection.h"

namespace moorea {
namespace {

constexpr std::string_view kOptimizing = "default<O2>";
// What builtins need in order to cost no more than the instructions that they stand for.
constexpr std::string_view kMinimal =
    "always-inline,globaldce,function(sroa,instsimplify,simplifycfg),amdgpu-attributor";

// These move no access and no barrier from one line to another.
constexpr std::string_view kAfterGuards =
    "function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),infer-address-spaces),"
    "amdgpu-attributor";

void optimize(const CodegenJob& job, llvm::TargetMachine& machine) {
  if (!job.options.guardAccesses && !job.options.optimize) return runPasses(job.module, machine, kMinimal);
  if (!job.options.guardAccesses) {
    for (llvm::Function& function : job.module) {
      hoistSizeQueries(function);
      narrowLoopCounters(function);
    }
    return runPasses(job.module, machine, kOptimizing);
  }
  markBarriers(job.module);
  inlineEverything(job.module);
  runPasses(job.module, machine, "always-inline,globaldce,function(mem2reg)");
  guardAccesses(job.module, job.info);
  runPasses(job.module, machine, kAfterGuards);
}

// Alignment allows wider accesses. A variable gets as much as its size has, which packs without gaps.
void alignLocalVariables(llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getAddressSpace() != space::kLocal) continue;
    const llvm::Align free = llvm::commonAlignment(llvm::Align(16), layout.getTypeAllocSize(variable.getValueType()));
    variable.setAlignment(std::max(variable.getAlign().valueOrOne(), free));
  }
}

// The schedulers' time grows with the square of a region's accesses, of which a wave can have only 64 under way.
void limitSchedulingRegions(llvm::Module& module) {
  constexpr unsigned kMostAccesses = 192;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      unsigned accesses = 0;
      for (llvm::Instruction& access : block) {
        if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access) || ++accesses % kMostAccesses != 0) continue;
        llvm::IRBuilder<> ir(&access);
        ir.CreateIntrinsic(llvm::Intrinsic::amdgcn_sched_barrier, ir.getInt32(0));
      }
    }
  }
}

// Adds the figures and the layout of the machine code to what the source says.
void merge(KernelInfo& kernel, KernelInfo code) {
  require(code.arguments.size() == kernel.arguments.size(), CL_BUILD_PROGRAM_FAILURE, "the code of kernel '",
          kernel.name, "' has other arguments than its source");
  for (size_t i = 0; i < code.arguments.size(); ++i) kernel.arguments[i].offset = code.arguments[i].offset;
  code.arguments = std::move(kernel.arguments);
  code.attributes = std::move(kernel.attributes);
  code.needsUniformGroups = kernel.needsUniformGroups;
  code.usesPrintf = kernel.usesPrintf;
  kernel = std::move(code);
}

// Keeps the descriptor in agreement with the metadata, for runtimes and tools that read either.
void setKernargSize(Bytes& image, const ElfFile& file, const KernelInfo& kernel) {
  const Elf64_Sym descriptor = file.findDynamicSymbol(kernel.symbol).value();
  const Elf64_Shdr& section = file.sections().at(descriptor.st_shndx);
  writeValue(image, descriptor.st_value - section.sh_addr + section.sh_offset + llvm::amdhsa::KERNARG_SIZE_OFFSET,
             kernel.kernargSize);
}

Elf64_Ehdr requireHsaCodeObject(ByteView image) {
  constexpr uint8_t kHsaAbi = 64;
  const Elf64_Ehdr header = ElfFile(image).header();
  require(header.e_machine == EM_AMDGPU && header.e_ident[EI_OSABI] == kHsaAbi, CL_INVALID_BINARY,
          "the binary is neither Moorea's nor an HSA code object");
  return header;
}

ComputeUnit unitOf(const Target& target) { return ComputeUnit(*createTargetMachine(target)->getMCSubtargetInfo()); }

}  // namespace

Bytes generateAmdgpuCode(const CodegenJob& job) {
  const auto machine = createTargetMachine(job.info.target);
  alignLocalVariables(job.module);
  optimize(job, *machine);
  for (KernelInfo& kernel : job.info.kernels) noteReadOnlyBuffers(*job.module.getFunction(kernel.name), kernel);

  limitSchedulingRegions(job.module);
  noteLocalVariables(job);
  Bytes object = emitObject(job.module, *machine, job.listings);
  notePrivateVariables(job);  // Code generation has removed those that it keeps in registers.

  HsaMetadata metadata(object);
  llvm::StringMap<KernelInfo> compiled;
  for (KernelInfo& code : metadata.kernels(ComputeUnit(*machine->getMCSubtargetInfo()))) compiled[code.name] = code;
  for (KernelInfo& kernel : job.info.kernels) merge(kernel, std::move(compiled[kernel.name]));
  replaceSection(object, ".note", metadata.note());

  Bytes image = linkSharedObject({&object, 1}, UndefinedSymbols::Refuse, job.log);
  const ElfFile file(image);
  for (const KernelInfo& kernel : job.info.kernels) setKernargSize(image, file, kernel);
  if (!job.module.debug_compile_units().empty()) readLineTable(image, job.info);
  return image;
}

ProgramInfo describeForeignCodeObject(ByteView image) {
  requireHsaCodeObject(image);
  HsaMetadata metadata(image);
  const Target target = resolveAmdTarget({.processor = metadata.processor()});
  require(target.architecture == Architecture::Amdgcn, CL_INVALID_BINARY, "the code object's target has no HSA");
  return {.type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE, .target = target, .kernels = metadata.kernels(unitOf(target))};
}

void checkForeignCodeObject(ByteView image, const Target& target) {
  constexpr int kFirstVersion = 2;
  const Elf64_Ehdr header = requireHsaCodeObject(image);
  require(header.e_type == ET_DYN, CL_INVALID_BINARY, "the code object is not linked: use ld.lld -shared");
  const int version = kFirstVersion + header.e_ident[EI_ABIVERSION];
  require(version == 5 || version == 6, CL_INVALID_BINARY, "the code object has version ", version,
          ": compile it with -mcode-object-version=5");
  HsaMetadata metadata(image);
  require(metadata.processor() == target.processor, CL_INVALID_BINARY, "the code object is for ", metadata.processor(),
          ", and the device is ", target.processor);
  metadata.refuseRuntimeServices();
}

void noteOccupancy(const ProgramInfo& program, Inspection& inspection) {
  const ComputeUnit unit = unitOf(program.target);
  for (const KernelInfo& kernel : program.kernels) inspection.kernels[kernel.name].occupancy = unit.occupancyOf(kernel);
}

}  // namespace moorea
