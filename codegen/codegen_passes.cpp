#include "codegen/codegen_passes.h"

#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/llvm_faults.h"

namespace moorea {

// Sharing constants across a long function makes the time of x86's register allocation quadratic, and they would be
// loaded again at each use anyway.
CodegenPasses::CodegenPasses(const llvm::Module& module, const llvm::TargetMachine& machine)
    : isGfx6_(machine.getTargetCPU().starts_with("gfx6")) {
  constexpr size_t kManyBlocks = 500;
  keepsConstantsLocal_ = module.getTargetTriple().isX86() && llvm::any_of(module, [](const llvm::Function& function) {
                           return function.size() > kManyBlocks;
                         });
}

void CodegenPasses::add(llvm::Pass* pass) {
  const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
  const llvm::StringRef name = info ? info->getPassArgument() : "";
  if (name == "structurizecfg") PassManager::add(createPreventHoisting());
  if (name == "amdgpu-annotate-uniform" && isGfx6_) PassManager::add(createScalarizeAtomicAddresses());
  if (keepsConstantsLocal_ && (name == "early-machinelicm" || name == "machine-cse"))
    delete pass;
  else
    PassManager::add(pass);
}

}  // namespace moorea
