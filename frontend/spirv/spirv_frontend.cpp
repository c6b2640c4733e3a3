#include "frontend/spirv/spirv_frontend.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/Program.h>

#include "device/abi/build_limits.h"
#include "device/abi/byte_io.h"
#include "device/abi/error.h"
#include "device/abi/file.h"
#include "frontend/spirv/builtin_shims.h"
#include "frontend/spirv/module_import.h"
#include "frontend/spirv/rewriting.h"

namespace moorea {
namespace {

// The translator crashes on some damaged modules and accepts others, so nothing reaches it unvalidated.
spirv::Module readValid(std::string_view bytes) {
  spirv::Module module(bytes);
  spirv::mendClangOutput(module);
  module.validate();
  return module;
}

std::set<std::string> importsOf(const spirv::Module& module) {
  std::set<std::string> names;
  for (const spirv::Instruction& decoration : module.declarations)
    if (decoration.op == spv::OpDecorate && decoration.operands[1] == spv::DecorationLinkageAttributes &&
        decoration.operands.back() == spv::LinkageTypeImport)
      names.emplace(decoration.textAt(2));
  return names;
}

std::unique_ptr<llvm::Module> translate(llvm::LLVMContext& context, const spirv::Words& words) {
  const MemoryFile input(std::as_bytes(std::span(words)));
  const MemoryFile output;
  const MemoryFile errors;
  std::string whyNot;
  const int status = llvm::sys::ExecuteAndWait(MOOREA_SPIRV_TRANSLATOR,
                                               {MOOREA_SPIRV_TRANSLATOR, "-r", "--spirv-target-env=CL2.0",
                                                "--spirv-gen-kernel-arg-name-md", input.path(), "-o", "-"},
                                               std::nullopt, {std::nullopt, output.path(), errors.path()}, 0,
                                               kBuildMegabytes.value(), &whyNot);
  const Bytes complaint = errors.content();
  require(status == 0, CL_BUILD_PROGRAM_FAILURE, MOOREA_SPIRV_TRANSLATOR " could not translate the SPIR-V: ",
          complaint.empty() ? whyNot : llvm::StringRef(textOf(complaint)).split('\n').first.str());

  const Bytes bitcode = output.content();
  auto module = llvm::parseBitcodeFile({textOf(bitcode), "SPIR-V"}, context);
  if (!module)
    fail(CL_BUILD_PROGRAM_FAILURE, "the SPIR-V was translated wrongly: ", llvm::toString(module.takeError()));
  return std::move(*module);
}

}  // namespace

std::vector<SpecializationConstant> examineSpirv(std::string_view bytes) {
  return spirv::listConstants(readValid(bytes));
}

std::unique_ptr<llvm::Module> compileSpirv(llvm::LLVMContext& context, const CompileRequest& request,
                                           const BuildOptions& options, CompileReply& reply) {
  require(request.target.architecture != Architecture::R600, CL_BUILD_PROGRAM_FAILURE, request.target.processor,
          " takes no SPIR-V");
  spirv::Module module = readValid(request.source);
  spirv::setConstants(module, request.constants);
  spirv::simplifyForTranslator(module);
  const std::unique_ptr<llvm::Module> translated = translate(context, module.words());

  // In a whole program, an import can only be a builtin that its producer had no instruction for.
  const bool linksLater = request.action == CompileRequest::Action::Compile;
  const CompileRequest shims{
      .target = request.target,
      .source = spirv::writeShims(*translated, linksLater ? importsOf(module) : std::set<std::string>())};
  std::unique_ptr<llvm::Module> program = compileSource(
      context, shims, {.correctlyRounded = options.correctlyRounded, .languageVersion = 200, .clangArguments = {"-w"}},
      reply);
  require(program != nullptr, CL_BUILD_PROGRAM_FAILURE, "the SPIR-V uses an operation that the device does not have");
  spirv::importTranslated(*translated, *program, options);

  llvm::raw_string_ostream log(reply.log);
  require(!llvm::verifyModule(*program, &log), CL_BUILD_PROGRAM_FAILURE, "the SPIR-V was translated wrongly");
  return program;
}

}  // namespace moorea
