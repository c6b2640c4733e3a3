#include "codegen/cpu/spin_waits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/loop_facts.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

bool seesOtherItems(const Instruction& access) { return access.isAtomic() || access.isVolatile(); }

// It asks the same question in every round, so only another item can change the answer.
bool polls(const Instruction& instruction, const Loop& loop) {
  return seesOtherItems(instruction) && loop.hasLoopInvariantOperands(&instruction);
}

bool retries(const Instruction& instruction, const Loop& loop) {
  return isa<AtomicCmpXchgInst>(instruction) && !loop.isLoopInvariant(instruction.getOperand(1));
}

bool spins(const Loop& loop, bool anyQuestion) {
  SmallSetVector<const Instruction*, 16> deciding;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, [](const Instruction& instruction) { return isCallTo(&instruction, kBarrier); })) return false;
    deciding.insert(block->getTerminator());
  }
  for (size_t next = 0; next < deciding.size(); ++next) {
    if (anyQuestion ? seesOtherItems(*deciding[next]) : polls(*deciding[next], loop)) return true;

    for (const Value* operand : deciding[next]->operand_values())
      if (const auto* source = dyn_cast<Instruction>(operand); source && loop.contains(source)) deciding.insert(source);
  }
  return false;
}

bool isRetryLoop(const Loop& loop) {
  return any_of(loop.blocks(), [&](const BasicBlock* block) {
    return any_of(*block, [&](const Instruction& instruction) { return retries(instruction, loop); });
  });
}

void yieldOnEdge(BasicBlock* from, BasicBlock* to) {
  IRBuilder<> ir(SplitBlockPredecessors(to, from, ".yield")->getTerminator());
  auto* yield = cast<Function>(to->getModule()->getOrInsertFunction(kYield, ir.getVoidTy()).getCallee());
  yield->setConvergent();
  yield->setDoesNotThrow();
  ir.CreateCall(yield);
}

}  // namespace

bool yieldWhileWaiting(Function& item, bool promisedProgress) {
  if (none_of(instructions(item), seesOtherItems)) return false;
  SmallSetVector<std::pair<BasicBlock*, BasicBlock*>, 4> backEdges;
  LoopFacts facts(item);
  for (const Loop* loop : facts.loops.getLoopsInPreorder()) {
    if (!isa<SCEVCouldNotCompute>(facts.evolution.getSymbolicMaxBackedgeTakenCount(loop)) ||
        (isRetryLoop(*loop) && !promisedProgress) || !spins(*loop, promisedProgress))
      continue;
    for (BasicBlock* from : predecessors(loop->getHeader()))
      if (loop->contains(from)) backEdges.insert({from, loop->getHeader()});
  }
  for (const auto& [from, to] : backEdges) yieldOnEdge(from, to);
  return !backEdges.empty();
}

}  // namespace moorea::cpu
