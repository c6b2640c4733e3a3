#include "codegen/codegen_passes.h"

#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/llvm_faults.h"

namespace moorea {

CodegenPasses::CodegenPasses(const llvm::Module& module, const llvm::TargetMachine& machine)
    : isGfx6_(machine.getTargetCPU().starts_with("gfx6")) {
  constexpr size_t kManyBlocks = 500;
  constexpr size_t kLongBlock = 800;
  if (!module.getTargetTriple().isX86()) return;
  for (const llvm::Function& function : module) {
    // Sharing constants across a long function makes the time of register allocation quadratic, and they would be
    // loaded again at each use anyway.
    if (function.size() > kManyBlocks) leftOut_.insert_range(std::array{"early-machinelicm", "machine-cse"});
    // In a long block the schedulers move work further than the processor's registers and own reordering can follow.
    if (llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.size() > kLongBlock; }))
      leftOut_.insert_range(std::array{"machine-scheduler", "postmisched", "post-RA-sched"});
  }
}

void CodegenPasses::add(llvm::Pass* pass) {
  const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
  const llvm::StringRef name = info ? info->getPassArgument() : "";
  if (name == "structurizecfg") PassManager::add(createPreventHoisting());
  if (name == "amdgpu-annotate-uniform" && isGfx6_) PassManager::add(createScalarizeAtomicAddresses());
  if (leftOut_.contains(name))
    delete pass;
  else
    PassManager::add(pass);
}

}  // namespace moorea
