#include "codegen/llvm_faults.h"

#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Pass.h>

#include "frontend/address_spaces.h"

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

class ScalarizeAtomicAddresses : public llvm::FunctionPass {
 public:
  ScalarizeAtomicAddresses() : FunctionPass(identity) {}

  llvm::StringRef getPassName() const override { return "Move uniform addresses of atomics to scalar registers"; }
  void getAnalysisUsage(llvm::AnalysisUsage& usage) const override {
    usage.addRequired<llvm::UniformityInfoWrapperPass>();
  }

  bool runOnFunction(llvm::Function& function) override {
    const llvm::UniformityInfo& uniformity = getAnalysis<llvm::UniformityInfoWrapperPass>().getUniformityInfo();
    bool changed = false;
    for (llvm::Instruction& atomic : instructions(function)) {
      if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(atomic)) continue;
      llvm::Use& address = atomic.getOperandUse(0);
      if (address->getType()->getPointerAddressSpace() != space::kGlobal || uniformity.isDivergentUse(address))
        continue;
      address = llvm::IRBuilder<>(&atomic).CreateIntrinsic(address->getType(), llvm::Intrinsic::amdgcn_readfirstlane,
                                                           {address});
      changed = true;
    }
    return changed;
  }

 private:
  static inline char identity = 0;
};

}  // namespace

llvm::Pass* createPreventHoisting() { return new PreventHoisting; }
llvm::Pass* createScalarizeAtomicAddresses() { return new ScalarizeAtomicAddresses; }

}  // namespace moorea
