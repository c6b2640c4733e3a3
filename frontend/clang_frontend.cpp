#include "frontend/clang_frontend.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Module.h>

#include "device/abi/text.h"
#include "frontend/dialect.h"
#include "frontend/language_rules.h"
#include "frontend/probing_file_system.h"
#include "frontend/record_layouts.h"

namespace moorea {
namespace {

// Where the files that exist only in memory appear to be. Logs and __FILE__ leave it out.
constexpr std::string_view kMemoryFolder = "/<moorea>/";
constexpr unsigned kExpansionLimit = 1 << 24;

void replaceAll(std::string& text, std::string_view from, std::string_view to) {
  if (text.find(from) == std::string::npos) return;
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, from);
  text = llvm::join(parts, to);
}

// Applications join files into one source, byte order marks and all.
std::string withoutInnerMarks(std::string source) {
  replaceAll(source, "\n\xEF\xBB\xBF", "\n");
  return source;
}

/// Notices the macros that read the clock, and stops those that expand without end.
class WatchMacros : public clang::PPCallbacks {
 public:
  explicit WatchMacros(bool& repeatable) : repeatable_(repeatable) {}

  void MacroExpands(const clang::Token& token, const clang::MacroDefinition& definition, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const llvm::StringRef name = token.getIdentifierInfo()->getName();
    if (name == "__DATE__" || name == "__TIME__" || name == "__TIMESTAMP__") repeatable_ = false;
    tokens_ += definition.getMacroInfo()->getNumTokens();
    // Clang cannot be interrupted, so the process ends.
    if (tokens_ > kExpansionLimit)
      llvm::reportFatalUsageError("macros expand to more than " + llvm::Twine(kExpansionLimit) + " tokens, at '" +
                                  name + "'");
  }

 private:
  bool& repeatable_;
  uint64_t tokens_ = 0;
};

class GenerateIr : public clang::ASTFrontendAction {
 public:
  GenerateIr(llvm::LLVMContext& context, CompileReply& reply) : context_(context), reply_(reply) {}

  std::unique_ptr<llvm::Module> takeModule() { return std::move(module_); }

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang, llvm::StringRef) override {
    clang.getPreprocessor().addPPCallbacks(std::make_unique<WatchMacros>(reply_.repeatable));
    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(clang, "program", context_));
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(createLanguageRules());
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void EndSourceFileAction() override {
    module_ = std::unique_ptr<llvm::Module>(generator_->ReleaseModule());
    if (module_ && reply_.inspection) describeRecords(getCompilerInstance().getASTContext(), *reply_.inspection);
  }

  llvm::LLVMContext& context_;
  CompileReply& reply_;
  clang::CodeGenerator* generator_ = nullptr;
  std::unique_ptr<llvm::Module> module_;
};

std::string inMemory(std::string_view name) {
  return name.starts_with('/') ? std::string(name) : concat(kMemoryFolder, name);
}
std::string preludePath() { return inMemory("<opencl>"); }
std::string sourcePath(const CompileRequest& request) {
  return request.sourcePath.empty() ? inMemory("<source>") : request.sourcePath;
}

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> filesOf(const CompileRequest& request,
                                                        llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> disk) {
  auto memory = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(std::move(disk));
  both->pushOverlay(memory);
  const auto add = [&](const std::string& path, const std::string& text) {
    memory->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text, path));
  };
  add(preludePath(), preludeFor(request.target));
  add(sourcePath(request), withoutInnerMarks(request.source));
  for (const NamedSource& header : request.headers) add(inMemory(header.name), withoutInnerMarks(header.text));
  return both;
}

// Headers are looked for among those given with the request, then in the -I folders, then in the current one.
std::shared_ptr<clang::CompilerInvocation> invocationFor(const CompileRequest& request, const BuildOptions& options,
                                                         llvm::raw_ostream& log) {
  std::vector<std::string> arguments = clangArgumentsFor(request.target, options);
  arguments.insert(arguments.begin(), concat("-I", kMemoryFolder));
  arguments.insert(
      arguments.end(),
      {"-I.", "-include", preludePath(), concat("-fmacro-prefix-map=", kMemoryFolder, '='),
       concat("-fdebug-prefix-map=", kMemoryFolder, '='), "-fdebug-compilation-dir=.", sourcePath(request)});
  std::vector<const char*> pointers;
  for (const std::string& argument : arguments) pointers.push_back(argument.c_str());

  clang::DiagnosticOptions plain;
  clang::TextDiagnosticPrinter printer(log, plain);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), plain, &printer, /*ShouldOwnClient=*/false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  return clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics) ? invocation : nullptr;
}

}  // namespace

std::unique_ptr<llvm::Module> compileSource(llvm::LLVMContext& context, const CompileRequest& request,
                                            const BuildOptions& options, CompileReply& reply) {
  llvm::raw_string_ostream log(reply.log);
  const std::shared_ptr<clang::CompilerInvocation> invocation = invocationFor(request, options, log);
  if (!invocation) return nullptr;

  const auto disk = llvm::makeIntrusiveRefCnt<ProbingFileSystem>();
  clang::TextDiagnosticPrinter printer(log, invocation->getDiagnosticOpts());
  clang::CompilerInstance clang(invocation);
  clang.setVirtualFileSystem(filesOf(request, disk));
  clang.createDiagnostics(&printer, /*ShouldOwnClient=*/false);
  clang.setVerboseOutputStream(log);
  GenerateIr action(context, reply);
  const bool compiled = clang.ExecuteAction(action);

  replaceAll(reply.log, kMemoryFolder, "");
  reply.probes = disk->probes();
  std::erase_if(reply.probes, [](const PathProbe& probe) { return probe.path.starts_with(kMemoryFolder); });
  return compiled ? action.takeModule() : nullptr;
}

}  // namespace moorea
