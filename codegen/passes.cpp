#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/emission.h"
#include "device/abi/error.h"

namespace moorea {
namespace {

template <class Unit>
void runOn(Unit& unit, llvm::TargetMachine& machine, std::string_view pipeline) {
  llvm::TargetLibraryInfoImpl library(machine.getTargetTriple());
  library.disableAllFunctions();

  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  functions.registerPass([&] { return llvm::TargetLibraryAnalysis(library); });
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);

  llvm::PassManager<Unit> passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline))
    fail(CL_BUILD_PROGRAM_FAILURE, "bad pass pipeline: ", llvm::toString(std::move(error)));
  passes.run(unit, std::get<llvm::AnalysisManager<Unit>&>(std::tie(functions, modules)));
  stopOnErrors(unit.getContext());
}

}  // namespace

void runPasses(llvm::Module& module, llvm::TargetMachine& machine, std::string_view pipeline) {
  runOn(module, machine, pipeline);
}

void runPasses(llvm::Function& function, llvm::TargetMachine& machine, std::string_view pipeline) {
  runOn(function, machine, pipeline);
}

}  // namespace moorea
