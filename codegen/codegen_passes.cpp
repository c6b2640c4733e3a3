#include "codegen/codegen_passes.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/llvm_faults.h"

namespace moorea {

namespace {

constexpr size_t kManyBlocks = 500;
constexpr size_t kLongBlock = 800;
constexpr size_t kManyAccesses = 256;

void trimForX86(const llvm::Function& function, llvm::StringSet<>& leftOut) {
  // Sharing constants across a long function, or sinking values through it, makes the time of register allocation
  // quadratic. The constants would be loaded again at each use anyway.
  if (function.size() > kManyBlocks)
    leftOut.insert_range(std::array{"early-machinelicm", "machine-cse", "machine-sink"});
  // In a long block the schedulers move work further than the processor's registers and own reordering can follow.
  if (llvm::any_of(function, [](const llvm::BasicBlock& block) { return block.size() > kLongBlock; }))
    leftOut.insert_range(std::array{"machine-scheduler", "postmisched", "post-RA-sched"});
}

// These compare each access with all those before it, or go over the whole function again for each.
void trimForAmdgpu(const llvm::Function& function, llvm::StringSet<>& leftOut) {
  const size_t accesses =
      llvm::count_if(llvm::instructions(function), [](const auto& each) { return each.mayReadOrWriteMemory(); });
  if (accesses > kManyAccesses) leftOut.insert_range(std::array{"slsr", "nary-reassociate", "si-form-memory-clauses"});
}

}  // namespace

CodegenPasses::CodegenPasses(const llvm::Module& module, const llvm::TargetMachine& machine)
    : isGfx6_(machine.getTargetCPU().starts_with("gfx6")) {
  for (const llvm::Function& function : module) {
    if (module.getTargetTriple().isAMDGCN()) trimForAmdgpu(function, leftOut_);
    if (module.getTargetTriple().isX86()) trimForX86(function, leftOut_);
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
