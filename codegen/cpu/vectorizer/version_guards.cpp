//     if (id < n) body;    becomes    if (all(id < n)) body; else if (id < n) body;
//
// The first test is uniform, so the first copy has every item active.
#include "codegen/cpu/vectorizer/version_guards.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Decided by the items' places in the grid, and not by their data.
bool isPositional(const Value* condition, const ShapeAnalysis& shapes, unsigned depth = 0) {
  if (!shapes[condition].isVector()) return true;
  const auto* instruction = cast<Instruction>(condition);
  if (depth == 8 || instruction->mayReadOrWriteMemory() || isa<PHINode>(instruction)) return false;
  if (const auto* comparison = dyn_cast<CmpInst>(instruction); comparison && !isa<ICmpInst>(comparison)) return false;
  return all_of(instruction->operand_values(),
                [&](const Value* operand) { return isPositional(operand, shapes, depth + 1); });
}

struct Guarded {
  SmallVector<BasicBlock*> blocks;
  size_t instructions = 0;
  bool touchesMemory = false;
};

Guarded guardedBy(const Schedule& schedule, unsigned guard, unsigned side) {
  Guarded guarded;
  const unsigned first = schedule.stops()[guard].edges[side].target;
  const Schedule::Stop& stop = schedule.stops()[first];
  if (stop.anchor != guard || !stop.block->getSinglePredecessor()) return guarded;
  for (unsigned index = first; index < stop.end; ++index) {
    guarded.blocks.push_back(schedule.stops()[index].block);
    for (const Instruction& instruction : *guarded.blocks.back()) {
      ++guarded.instructions;
      guarded.touchesMemory |= instruction.mayReadOrWriteMemory();
    }
  }
  return guarded;
}

// `lid == 0` never holds for a whole gang.
bool picksOneItem(const Value* condition, unsigned side) {
  const auto* comparison = dyn_cast<ICmpInst>(condition);
  return comparison && comparison->getPredicate() == (side == 0 ? CmpInst::ICMP_EQ : CmpInst::ICMP_NE);
}

void addUnmaskedCopy(BranchInst& branch, unsigned side, ArrayRef<BasicBlock*> blocks) {
  BasicBlock* head = branch.getParent();
  BasicBlock* general = head->splitBasicBlock(&branch);
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> copied;
  for (BasicBlock* block : blocks) {
    copied.push_back(CloneBasicBlock(block, copies, ".whole", head->getParent()));
    copies[block] = copied.back();
  }
  remapInstructionsInBlocks(copied, copies);
  copied.front()->replacePhiUsesWith(general, head);
  for (const auto [block, copy] : zip(blocks, copied)) {
    for (BasicBlock* successor : successors(block)) {
      if (copies.count(successor)) continue;
      for (PHINode& phi : successor->phis()) {
        Value* incoming = phi.getIncomingValueForBlock(block);
        phi.addIncoming(copies.count(incoming) ? static_cast<Value*>(copies[incoming]) : incoming, copy);
      }
    }
  }

  head->getTerminator()->eraseFromParent();
  IRBuilder<> ir(head);
  Value* passes = side == 0 ? branch.getCondition() : ir.CreateNot(branch.getCondition());
  ir.CreateCondBr(createMarker(ir, kAll, ir.getInt1Ty(), passes), copied.front(), general);
}

}  // namespace

bool versionOneGuard(const ShapeAnalysis& shapes, size_t& budget) {
  const Schedule& schedule = shapes.schedule();
  for (const auto [index, stop] : enumerate(schedule.stops())) {
    if (!stop.diverges || !stop.hasAllItems) continue;
    auto& branch = *cast<BranchInst>(stop.block->getTerminator());
    const BasicBlock* before = stop.block->getSinglePredecessor();
    const bool isVersioned = before && isCallTo(before->getTerminator()->getOperand(0), kAll) &&
                             before->getTerminator()->getSuccessor(1) == stop.block;
    if (isVersioned || !isPositional(branch.getCondition(), shapes)) continue;

    const Guarded sides[] = {guardedBy(schedule, index, 0), guardedBy(schedule, index, 1)};
    const unsigned side = sides[1].instructions > sides[0].instructions;
    const Guarded& guarded = sides[side];
    if (!guarded.touchesMemory || guarded.instructions > budget || picksOneItem(branch.getCondition(), side)) continue;
    budget -= guarded.instructions;
    addUnmaskedCopy(branch, side, guarded.blocks);
    simplifyLoops(shapes.function());
    return true;
  }
  return false;
}

}  // namespace moorea::cpu
