// LLVM 22's structurizer, which AMD targets run, miscompiles
//
//   if (a || (b && c)) v = -t; else v = r;
//
// It hoists an instruction that costs nothing, here the negation, out of a branch if the phi that ends the branch uses
// it, and then rewires that phi as if the branch had only one way in. An empty block between the two stops the
// hoisting. It is added just before the structurizer, since earlier passes would remove it, and later ones do.
#include "codegen/codegen_passes.h"

#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/PassInfo.h>

namespace moorea {
namespace {

bool isComputedIn(const llvm::Value* value, const llvm::BasicBlock& block) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  return instruction && instruction->getParent() == &block;
}

bool mightBeHoistedFrom(const llvm::BasicBlock& block) {
  const llvm::BasicBlock* next = block.getSingleSuccessor();
  return next && llvm::any_of(next->phis(), [&](const llvm::PHINode& phi) {
           const llvm::Value* value = phi.getIncomingValueForBlock(&block);
           return isComputedIn(value, block) && !llvm::isa<llvm::PHINode>(value) &&
                  llvm::none_of(llvm::cast<llvm::Instruction>(value)->operand_values(),
                                [&](const llvm::Value* operand) { return isComputedIn(operand, block); });
         });
}

class PreventHoisting : public llvm::FunctionPass {
 public:
  PreventHoisting() : FunctionPass(identity) {}

  llvm::StringRef getPassName() const override { return "Keep the structurizer from hoisting"; }

  bool runOnFunction(llvm::Function& function) override {
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    for (llvm::BasicBlock& block : function)
      if (mightBeHoistedFrom(block)) blocks.push_back(&block);
    for (llvm::BasicBlock* block : blocks) block->splitBasicBlock(block->getTerminator());
    return !blocks.empty();
  }

 private:
  static inline char identity = 0;
};

}  // namespace

// Sharing constants across a long function makes the time of x86's register allocation quadratic, and they would be
// loaded again at each use anyway.
CodegenPasses::CodegenPasses(const llvm::Module& module) {
  constexpr size_t kManyBlocks = 500;
  keepsConstantsLocal_ = module.getTargetTriple().isX86() && llvm::any_of(module, [](const llvm::Function& function) {
                           return function.size() > kManyBlocks;
                         });
}

void CodegenPasses::add(llvm::Pass* pass) {
  const llvm::PassInfo* info = llvm::Pass::lookupPassInfo(pass->getPassID());
  const llvm::StringRef name = info ? info->getPassArgument() : "";
  if (name == "structurizecfg") PassManager::add(new PreventHoisting);
  if (keepsConstantsLocal_ && (name == "early-machinelicm" || name == "machine-cse"))
    delete pass;
  else
    PassManager::add(pass);
}

}  // namespace moorea
