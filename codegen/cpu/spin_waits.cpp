#include "codegen/cpu/spin_waits.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "codegen/cpu/loop_facts.h"
#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// It asks the same question in every round, so only another item can change the answer.
bool polls(const Instruction& instruction, const Loop& loop) {
  return (instruction.isAtomic() || instruction.isVolatile()) && loop.hasLoopInvariantOperands(&instruction);
}

bool retries(const Instruction& instruction, const Loop& loop) {
  return isa<AtomicCmpXchgInst>(instruction) && !loop.isLoopInvariant(instruction.getOperand(1));
}

bool spins(const Loop& loop) {
  SmallSetVector<const Instruction*, 16> deciding;
  for (const BasicBlock* block : loop.blocks()) {
    if (any_of(*block, [](const Instruction& instruction) { return isCallTo(&instruction, kBarrier); })) return false;
    deciding.insert(block->getTerminator());
  }
  for (size_t next = 0; next < deciding.size(); ++next) {
    if (polls(*deciding[next], loop)) return true;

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

}  // namespace

bool maySpinOnAnotherItem(Function& item) {
  if (none_of(instructions(item), [](const Instruction& access) { return access.isAtomic() || access.isVolatile(); }))
    return false;
  LoopFacts facts(item);
  return any_of(facts.loops.getLoopsInPreorder(), [&](const Loop* loop) {
    return isa<SCEVCouldNotCompute>(facts.evolution.getSymbolicMaxBackedgeTakenCount(loop)) && !isRetryLoop(*loop) &&
           spins(*loop);
  });
}

}  // namespace moorea::cpu
