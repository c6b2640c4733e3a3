#include "tools/compiler/actions.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include "codegen/amdgpu/amdgpu_backend.h"
#include "codegen/amdgpu/processors.h"
#include "codegen/amdgpu/r600_backend.h"
#include "codegen/cpu/cpu_backend.h"
#include "codegen/emission.h"
#include "codegen/inspection.h"
#include "codegen/nvptx/nvptx_backend.h"
#include "codegen/whole_program.h"
#include "device/abi/binary_format.h"
#include "device/abi/error.h"
#include "frontend/clang_frontend.h"
#include "frontend/object_linker.h"
#include "frontend/spirv/spirv_frontend.h"

namespace moorea {
namespace {

Bytes generateCode(const CodegenJob& job) {
  if (job.info.target.architecture == Architecture::Amdgcn) return generateAmdgpuCode(job);
  if (job.info.target.architecture == Architecture::R600) {
    // Program binaries are ELF64 files, so this object travels inside one.
    job.info.intermediate = generateR600Code(job);
    return {};
  }
  noteLocalVariables(job);
  return job.info.target.architecture == Architecture::Nvptx ? generateNvptxCode(job) : generateCpuCode(job);
}

class Build {
 public:
  Build(CompileRequest& request, llvm::LLVMContext& context, CompileReply& reply)
      : request_(request), context_(context), reply_(reply), log_(reply.log) {
    logDiagnostics(context, log_);
    context.setDiscardValueNames(!request.wantsListings && !request.wantsInspection &&
                                 request.observer == Observer::None);
    if (request.wantsInspection) reply.inspection.emplace();
    if (request.target.processor.starts_with("sm_"))
      request.target.architecture = Architecture::Nvptx;
    else if (request.target.architecture != Architecture::Cpu && !request.target.processor.empty())
      request.target = resolveAmdTarget(request.target);
    info().target = request.target;
  }

  void run() {
    switch (request_.action) {
      case CompileRequest::Action::Build: return fromSource(BuildStep::Build);
      case CompileRequest::Action::Compile: return fromSource(BuildStep::Compile);
      case CompileRequest::Action::Link: return link();
      case CompileRequest::Action::Adopt: return adopt();
      case CompileRequest::Action::Specialize: return specialize();
      case CompileRequest::Action::Inspect: return inspect();
      case CompileRequest::Action::Examine: return examine();
    }
    fail(CL_BUILD_PROGRAM_FAILURE, "the compiler does not know the request");
  }

 private:
  ProgramInfo& info() { return reply_.binary.info; }

  void finish(Bytes code) {
    reply_.binary.image = attachDescription(std::move(code), info());
    completeInspection();
  }

  void completeInspection() {
    if (!reply_.inspection) return;
    noteCodeSizes(reply_.binary, *reply_.inspection);
    if (info().target.architecture == Architecture::Amdgcn) noteOccupancy(info(), *reply_.inspection);
  }

  const Bytes& onlyBinary() const {
    require(request_.binaries.size() == 1, CL_INVALID_BINARY, "the request must hold one binary");
    return request_.binaries.front();
  }

  BuildOptions optionsFor(BuildStep step) const {
    BuildOptions options = parseBuildOptions(request_.options, step);
    if (request_.observer == Observer::None || request_.target.architecture != Architecture::Amdgcn) return options;
    options.clangArguments.insert(options.clangArguments.end(),
                                  {"-debug-info-kind=line-tables-only", "-gembed-source"});
    options.guardAccesses = request_.observer == Observer::Check;
    return options;
  }

  void fromSource(BuildStep step) {
    const BuildOptions options = optionsFor(step);
    // The context frees its modules, after the reply has gone.
    llvm::Module* module =
        (request_.sourceIsSpirv ? compileSpirv : compileSource)(context_, request_, options, reply_).release();
    if (!module) {
      reply_.status = request_.failureStatus();
    } else if (step == BuildStep::Compile) {
      recordOptions(*module, options);
      keepAsBitcode(*module, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    } else {
      makeExecutable(*module, options);
    }
  }

  void link() {
    BuildOptions options = optionsFor(BuildStep::Link);
    llvm::Module& module = *linkObjects(context_, request_.binaries, request_.target).release();
    if (options.createLibrary) return keepAsBitcode(module, CL_PROGRAM_BINARY_TYPE_LIBRARY);
    recallOptions(module, options);
    makeExecutable(module, options);
  }

  void adopt() {
    checkForeignCodeObject(onlyBinary(), request_.target);
    info() = describeForeignCodeObject(onlyBinary());
    info().target = request_.target;
    checkLocalMemory(info());
    finish(onlyBinary());
  }

  void inspect() {
    std::optional<ProgramInfo> own = describeBinary(onlyBinary());
    info() = own ? std::move(*own) : describeForeignCodeObject(onlyBinary());
    require(info().type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE, CL_INVALID_BINARY, "the binary has no machine code yet");
    if (!own) return finish(onlyBinary());
    reply_.binary.image = onlyBinary();
    completeInspection();
  }

  void examine() {
    reply_.constants = examineSpirv(request_.source);
    info().type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    finish({});
  }

  void specialize() {
    std::optional<ProgramInfo> general = describeBinary(onlyBinary());
    const auto isFor = [&](Architecture architecture) {
      return general && general->target.architecture == architecture;
    };
    require(isFor(Architecture::Cpu) || isFor(Architecture::Nvptx), CL_INVALID_BINARY,
            "only code for the CPU or an NVIDIA card can be specialised");
    const auto specializeCode = isFor(Architecture::Cpu) ? specializeCpuCode : specializeNvptxCode;
    info() = std::move(*general);
    finish(specializeCode(context_, request_.specialization, info(), log_,
                          request_.wantsListings ? &reply_.listings : nullptr));
  }

  void keepAsBitcode(const llvm::Module& module, cl_program_binary_type type) {
    info().type = type;
    info().intermediate = bitcodeOf(module);
    finish({});
  }

  void makeExecutable(llvm::Module& module, const BuildOptions& options) {
    info().type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    const CodegenJob job{module,
                         options,
                         info(),
                         log_,
                         request_.wantsListings ? &reply_.listings : nullptr,
                         reply_.inspection ? &*reply_.inspection : nullptr};
    prepareForBackend(job);
    Bytes code = generateCode(job);
    checkLocalMemory(info());
    finish(std::move(code));
  }

  CompileRequest& request_;
  llvm::LLVMContext& context_;
  CompileReply& reply_;
  llvm::raw_string_ostream log_;
};

bool blamesOptions(cl_int code) {
  return code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS || code == CL_INVALID_LINKER_OPTIONS;
}

}  // namespace

CompileReply answer(CompileRequest request, llvm::LLVMContext& context) {
  CompileReply reply;
  try {
    Build(request, context, reply).run();
  } catch (const Error& error) {
    reply.status = blamesOptions(error.code()) ? error.code() : request.failureStatus();
    reply.log += concat("error: ", error.what(), '\n');
  }
  return reply;
}

}  // namespace moorea
