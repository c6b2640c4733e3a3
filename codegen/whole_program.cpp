#include "codegen/whole_program.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>

#include "codegen/emission.h"
#include "codegen/printf_lowering.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"
#include "device/abi/kernel_abi.h"
#include "frontend/address_spaces.h"
#include "frontend/builtin_library.h"
#include "frontend/reflection.h"

namespace moorea {
namespace {

// Clang puts each kernel's body in a function of its own, so that other kernels can call it.
constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

std::string sourceNameOf(const llvm::GlobalValue& value) {
  llvm::StringRef name = value.getName();
  name.consume_front(kKernelBodyPrefix);
  return llvm::demangle(name);
}

void keepOnlyWhatKernelsUse(llvm::Module& module) {
  for (llvm::GlobalValue& value : module.global_values()) {
    if (value.isDeclaration() || value.hasAppendingLinkage()) continue;
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    if (function && isKernel(*function))
      value.setLinkage(llvm::GlobalValue::ExternalLinkage);
    else if (!value.hasLocalLinkage())
      value.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  llvm::ModuleAnalysisManager unused;
  llvm::GlobalDCEPass().run(module, unused);
}

uint64_t sizeOfGlobalVariables(const llvm::Module& module) {
  uint64_t bytes = 0;
  for (const llvm::GlobalVariable& variable : module.globals())
    if (variable.getAddressSpace() == space::kGlobal && !variable.isDeclaration() && !variable.hasAppendingLinkage())
      bytes += module.getDataLayout().getTypeAllocSize(variable.getValueType());
  return bytes;
}

// No device runs code when a program is loaded, so C++ constructors run here.
void constructGlobals(const CodegenJob& job) {
  if (!job.module.getNamedGlobal("llvm.global_ctors")) return;
  runPasses(job.module, *createTargetMachine(job.info.target),
            "cgscc(inline,function(sroa,early-cse,infer-address-spaces,instcombine<no-verify-fixpoint>,simplifycfg)),"
            "globalopt");
  llvm::GlobalVariable* constructors = job.module.getNamedGlobal("llvm.global_ctors");
  if (!constructors) return;
  require(constructors->getValueType()->getArrayNumElements() == 0, CL_BUILD_PROGRAM_FAILURE,
          "a program-scope object has a constructor that cannot be evaluated during the build");
  constructors->eraseFromParent();
}

// A work-item's stack is sized before it starts, so a recursive one would overrun its neighbour's.
void refuseRecursion(llvm::Module& module) {
  const llvm::CallGraph graph(module);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd(); ++component)
    if (const llvm::Function* function = component->front()->getFunction(); function && component.hasCycle())
      fail(CL_BUILD_PROGRAM_FAILURE, "function '", sourceNameOf(*function),
           "' is recursive, which OpenCL C does not allow");
}

void refuseUndefined(const llvm::Module& module) {
  std::string names;
  for (const llvm::GlobalValue& value : module.global_values()) {
    const bool suppliedLater = value.getName().starts_with("llvm.") || value.getName().starts_with("__moorea_");
    if (value.isDeclaration() && !value.use_empty() && !suppliedLater)
      names += concat(names.empty() ? "'" : ", '", sourceNameOf(value), '\'');
  }
  require(names.empty(), CL_BUILD_PROGRAM_FAILURE, "used but never defined: ", names);
}

void allowInlining(llvm::Function& function) {
  function.removeFnAttr(llvm::Attribute::OptimizeNone);
  function.removeFnAttr(llvm::Attribute::NoInline);
}

// The CPU's vectorizer must see all of the program's own code.
void prepareOwnFunction(llvm::Function& function, const Target& target) {
  const bool isKernelBody = function.getName().starts_with(kKernelBodyPrefix);
  if (isKernelBody || target.architecture == Architecture::Cpu) allowInlining(function);
  if (isKernelBody) function.addFnAttr(llvm::Attribute::AlwaysInline);
}

// Functions that differ in these could not be inlined into each other. The processor is the target machine's.
void unifyAttributes(llvm::Function& function, const CodegenJob& job) {
  for (const char* name :
       {"target-cpu", "target-features", "frame-pointer", "denormal-fp-math", "denormal-fp-math-f32"})
    function.removeFnAttr(name);
  if (job.options.flushDenormals) function.addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  // The library's slow paths write nothing, and the CPU calls them lane by lane.
  if (job.info.target.architecture == Architecture::Cpu && !function.onlyReadsMemory()) allowInlining(function);
}

}  // namespace

void prepareForBackend(const CodegenJob& job) {
  job.info.globalVariableBytes = sizeOfGlobalVariables(job.module);
  keepOnlyWhatKernelsUse(job.module);
  refuseRecursion(job.module);
  constructGlobals(job);
  job.info.kernels = reflectKernels(job.module);
  lowerPrintf(job.module, job.info);
  for (llvm::Function& function : job.module) prepareOwnFunction(function, job.info.target);
  linkBuiltins(job.module, job.info.target, job.options);
  refuseUndefined(job.module);
  for (llvm::Function& function : job.module)
    if (!function.isIntrinsic()) unifyAttributes(function, job);
  if (job.listings) llvm::raw_string_ostream(job.listings->unoptimized) << job.module;
}

void inlineEverything(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || isKernel(function)) continue;
    allowInlining(function);
    function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
}

void layOutArguments(KernelInfo& kernel) {
  uint32_t end = 0;
  for (ArgumentInfo& argument : kernel.arguments) {
    argument.offset = alignUp(end, argument.alignment);
    end = argument.offset + argument.size;
    kernel.kernargAlignment = std::max(kernel.kernargAlignment, argument.alignment);
  }
  kernel.hiddenOffset = alignUp<uint32_t>(end, alignof(HiddenArguments));
  kernel.kernargSize = alignUp<uint32_t>(*kernel.hiddenOffset + sizeof(HiddenArguments), 16);
}

llvm::Module& loadKernels(llvm::LLVMContext& context, ByteView bitcode, std::span<const KernelInfo> kernels) {
  const auto check = [](llvm::Error error) {
    if (error) fail(CL_INVALID_BINARY, "cannot read the program's bitcode: ", llvm::toString(std::move(error)));
  };
  auto loaded = llvm::getLazyBitcodeModule(llvm::MemoryBufferRef(textOf(bitcode), "program"), context);
  check(loaded.takeError());
  llvm::Module& module = *loaded->release();
  for (const KernelInfo& kernel : kernels)
    if (llvm::Function* function = module.getFunction(kernel.name)) check(function->materialize());
  for (bool isWhole = false; !std::exchange(isWhole, true);) {
    for (llvm::Function& function : module) {
      if (!function.isMaterializable() || function.materialized_use_empty()) continue;
      check(function.materialize());
      isWhole = false;
    }
  }
  for (llvm::Function& function : module)
    if (function.isMaterializable()) function.deleteBody();
  check(module.materializeAll());
  return module;
}

llvm::Module& reopenForOneKernel(llvm::LLVMContext& context, ProgramInfo& info, const std::string& kernel) {
  std::erase_if(info.kernels, [&](const KernelInfo& other) { return other.name != kernel; });
  require(info.kernels.size() == 1, CL_INVALID_BINARY, "there is no kernel '", kernel, "'");
  return loadKernels(context, std::exchange(info.intermediate, {}), info.kernels);
}

void checkLocalMemory(const ProgramInfo& info) {
  if (info.target.architecture == Architecture::Nvptx) return;  // Only the card knows its limit.
  for (const KernelInfo& kernel : info.kernels)
    if (kernel.localBytes > kLocalMemoryLimit)
      fail(CL_BUILD_PROGRAM_FAILURE, describeLocalExcess(kernel.name, kernel.localBytes));
}

std::string describeLocalExcess(std::string_view kernel, uint64_t bytes) {
  return concat("kernel '", kernel, "' uses ", bytes, " bytes of local memory, and a work-group may have ",
                kLocalMemoryLimit);
}

}  // namespace moorea
