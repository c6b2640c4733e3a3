#include "codegen/cpu/cpu_backend.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/Support/LEB128.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "codegen/cpu/batches.h"
#include "codegen/cpu/kernel_variants.h"
#include "codegen/cpu/retarget.h"
#include "codegen/cpu/vectorizer/avx512_primitives.h"
#include "codegen/emission.h"
#include "codegen/whole_program.h"
#include "device/abi/byte_io.h"
#include "device/abi/cpu_abi.h"
#include "device/abi/elf_file.h"
#include "device/abi/error.h"
#include "device/abi/kernel_abi.h"
#include "frontend/object_linker.h"

using namespace llvm;

namespace moorea {
namespace {

using cpu::Effort;

constexpr StringLiteral kUnoptimized = "moorea.unoptimized";

// Groups as large as the limit allows would otherwise ask for more memory than a machine has.
constexpr uint64_t kLargestWorkspace = uint64_t{1} << 30;

// The frame size of each defined function, which the section lists in the module's order.
DenseMap<const Function*, uint64_t> readStackSizes(const Module& module, ByteView object) {
  const ElfFile file(object);
  const std::optional<Elf64_Shdr> section = file.findSection(".stack_sizes");
  ByteView rest = section ? file.contents(*section) : ByteView();
  DenseMap<const Function*, uint64_t> sizes;
  for (const Function& function : module) {
    if (function.isDeclaration() || rest.empty()) continue;
    unsigned length = 0;
    sizes[&function] = decodeULEB128(reinterpret_cast<const uint8_t*>(&rest[sizeof(Address)]), &length);
    rest = rest.subspan(sizeof(Address) + length);
  }
  return sizes;
}

class Backend {
 public:
  Backend(Module& module, const moorea::Target& target, Effort effort, raw_ostream& log)
      : module_(module),
        effort_(effort),
        log_(log),
        machine_(
            createTargetMachine(target, effort == Effort::Least ? CodeGenOptLevel::None : CodeGenOptLevel::Default)) {
    machine_->Options.EmitStackSizeSection = true;
    const MCSubtargetInfo& features = *machine_->getMCSubtargetInfo();
    lanes_ = features.checkFeatures("+avx512f") ? 16 : features.checkFeatures("+avx2") ? 8 : 4;
  }

  TargetMachine& machine() const { return *machine_; }

  void add(KernelInfo& info, const Specialization& known, bool remarks) {
    Function* kernel = module_.getFunction(info.name);
    require(kernel && !kernel->isDeclaration(), CL_INVALID_BINARY, "there is no kernel '", info.name, "'");
    const std::string vectorBits = concat(32 * lanes_);
    kernel->addFnAttr("min-legal-vector-width", vectorBits);
    kernel->addFnAttr("prefer-vector-width", vectorBits);
    // Program binaries travel to other machines, and this code does not.
    if (effort_ == Effort::Thorough) kernel->addFnAttr("tune-cpu", sys::getHostCPUName());

    const cpu::KernelVariants made = cpu::makeVariants(*kernel, info, known, *machine_, effort_, lanes_);
    if (remarks)
      for (const std::string& remark : made.remarks)
        log_ << "remark: in kernel '" << info.name << "', " << remark << '\n';

    info.symbol = info.name + ".kd";
    info.localBytes = std::min<uint64_t>(made.localBytes, UINT32_MAX);
    info.groupSizeMultiple = made.variants[0].gang.size();
    exportDescriptors(info.symbol, made, kernel->hasFnAttribute("denormal-fp-math-f32"));
    kernels_.emplace_back(&info, made.variants[0]);
  }

  Bytes emit(Listings* listings) {
    for (Function& function : module_)
      if (!function.isDeclaration()) function.setLinkage(Function::InternalLinkage);
    cpu::lowerAvx512Primitives(module_);
    runPasses(module_, *machine_, "globaldce");
    for (const Function& function : module_)
      require(!function.isDeclaration() || function.isIntrinsic(), CL_BUILD_PROGRAM_FAILURE, "'",
              function.getName().str(), "' is not available on the CPU device");
    require(!verifyModule(module_, &log_), CL_BUILD_PROGRAM_FAILURE, "the vectorizer made invalid code");

    Bytes object = emitObject(module_, *machine_, listings);
    const auto stackSizes = readStackSizes(module_, object);
    for (const auto& [info, variant] : kernels_) noteFigures(*info, variant, stackSizes.lookup(variant.code.function));
    return object;
  }

 private:
  void exportDescriptors(const std::string& symbol, const cpu::KernelVariants& made, bool mayFlushDenormals) {
    const auto number = [&](unsigned bits, uint64_t value) {
      return ConstantInt::get(module_.getContext(), APInt(bits, value));
    };
    SmallVector<Constant*> descriptors;
    for (const auto& [gang, mergesGroups, code] : made.variants)
      descriptors.push_back(ConstantStruct::getAnon({code.function, number(32, gang.width()), number(32, gang.rows),
                                                     number(64, code.sharedBytes), number(64, code.gangBytes),
                                                     number(32, mayFlushDenormals), number(16, mergesGroups),
                                                     number(8, code.mayContend), number(8, made.laneAxis)}));
    Constant* table = ConstantArray::get(ArrayType::get(descriptors[0]->getType(), descriptors.size()), descriptors);
    module_.insertGlobalVariable(
        new GlobalVariable(table->getType(), true, GlobalValue::ExternalLinkage, table, symbol));
  }

  static void noteFigures(KernelInfo& info, const cpu::Variant& variant, uint64_t stackBytes) {
    const uint64_t items = variant.gang.size();
    info.privateBytes = divideUp(variant.code.sharedBytes + variant.code.gangBytes + stackBytes, items);
    // At worst, each row of the group is one item wide and has a gang to itself.
    const uint64_t affordable = kLargestWorkspace / std::max<uint64_t>(1, variant.code.gangBytes);
    info.maxGroupSize = std::bit_floor(std::clamp<uint64_t>(affordable, 1, kCpuMaxGroupSize));
    info.groupSizeMultiple = std::min(info.groupSizeMultiple, info.maxGroupSize);
  }

  Module& module_;
  Effort effort_;
  raw_ostream& log_;
  std::unique_ptr<TargetMachine> machine_;
  unsigned lanes_;
  std::vector<std::pair<KernelInfo*, cpu::Variant>> kernels_;
};

Effort effortFor(const BuildOptions& options) { return options.optimize ? Effort::Quick : Effort::Least; }

Bytes emitGeneralCode(Backend& backend, std::span<KernelInfo> kernels, const CodegenJob& job) {
  for (KernelInfo& kernel : kernels) {
    layOutArguments(kernel);
    backend.add(kernel, {.groupSize = kernel.needsUniformGroups ? kernel.requiredGroupSize : std::array<uint32_t, 3>{}},
                job.options.remarks);
  }
  return backend.emit(job.listings);
}

std::vector<Bytes> emitInParallel(const std::vector<std::span<KernelInfo>>& batches, const CodegenJob& job) {
  std::vector<Bytes> objects(batches.size());
  std::vector<std::string> logs(batches.size());
  const scope_exit passLogsOn([&] { job.log << join(logs, ""); });
  cpu::forEachInParallel(batches.size(), [&](size_t index) {
    raw_string_ostream log(logs[index]);
    LLVMContext context;
    context.setDiscardValueNames(true);
    logDiagnostics(context, log);
    Module& module = loadKernels(context, job.info.intermediate, batches[index]);
    if (index > 0) cpu::borrowVariables(module);
    Backend backend(module, job.info.target, effortFor(job.options), log);
    objects[index] = emitGeneralCode(backend, batches[index], job);
  });
  return objects;
}

}  // namespace

Bytes generateCpuCode(CodegenJob job) {
  Backend backend(job.module, job.info.target, effortFor(job.options), job.log);
  cpu::retarget(job.module, backend.machine());
  if (!job.options.optimize) job.module.addModuleFlag(Module::Override, kUnoptimized, 1);
  job.info.intermediate = bitcodeOf(job.module);
  const auto batches = cpu::batchesOf(job.module, job.info.kernels);
  const std::vector<Bytes> objects = batches.size() > 1 && !job.listings
                                         ? emitInParallel(batches, job)
                                         : std::vector<Bytes>{emitGeneralCode(backend, job.info.kernels, job)};
  return linkSharedObject(objects, UndefinedSymbols::Allow, job.log);
}

Bytes specializeCpuCode(LLVMContext& context, const Specialization& known, ProgramInfo& info, raw_ostream& log,
                        Listings* listings) {
  Module& module = reopenForOneKernel(context, info, known.kernel);
  cpu::borrowVariables(module);

  const Effort effort = module.getModuleFlag(kUnoptimized) ? Effort::Least
                        : known.groupSize[0]               ? Effort::Thorough
                                                           : Effort::Quick;
  Backend backend(module, info.target, effort, log);
  backend.add(info.kernels[0], known, true);
  return linkSharedObject(std::array<Bytes, 1>{backend.emit(listings)}, UndefinedSymbols::Allow, log);
}

}  // namespace moorea
