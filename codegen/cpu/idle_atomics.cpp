#include "codegen/cpu/idle_atomics.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

bool isOftenIdle(const AtomicRMWInst& update) {
  using enum AtomicRMWInst::BinOp;
  return is_contained({Min, Max, UMin, UMax}, update.getOperation()) && update.use_empty() &&
         update.getPointerAddressSpace() == kGlobalSpace;
}

}  // namespace

void skipIdleAtomics(Function& item) {
  SmallVector<AtomicRMWInst*> updates;
  for (Instruction& instruction : instructions(item))
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction); update && isOftenIdle(*update)) updates.push_back(update);
  for (AtomicRMWInst* update : updates) {
    // A plain load can be widened. The library's fences, which are apart from the update, keep it in its place.
    IRBuilder<> ir(update);
    Value* old = ir.CreateLoad(update->getType(), update->getPointerOperand());
    Value* changes =
        ir.CreateICmpNE(buildAtomicRMWValue(update->getOperation(), ir, old, update->getValOperand()), old);
    update->moveBefore(SplitBlockAndInsertIfThen(changes, update, false)->getIterator());
  }
}

}  // namespace moorea::cpu
