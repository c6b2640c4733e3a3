#include "codegen/amdgpu/scalar_friendly.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "codegen/loop_facts.h"

using namespace llvm;

namespace moorea {
namespace {

bool isSizeQuery(const Instruction& instruction) {
  // The stand-ins for SPIR-V's builtins end with these names too.
  constexpr StringLiteral kQueries[] = {"_Z14get_local_sizej", "_Z15get_global_sizej", "_Z14get_num_groupsj"};
  const auto* call = dyn_cast<CallInst>(&instruction);
  return call &&
         any_of(kQueries, [&](StringRef name) { return call->getCalledOperand()->getName().ends_with(name); }) &&
         isa<Constant>(call->getArgOperand(0));
}

// Whether a count is the distance between two ints, of which the loop is known to start at the lower.
bool isBetweenInts(Value* count, const Loop& loop, ScalarEvolution& evolution) {
  using namespace PatternMatch;
  Value* high = nullptr;
  Value* low = ConstantInt::get(Type::getInt32Ty(count->getContext()), 0);
  if (!match(count, m_ZExtOrSExt(m_Value(high))) && !match(count, m_Sub(m_SExt(m_Value(high)), m_SExt(m_Value(low)))))
    return false;
  return high->getType()->isIntegerTy(32) && low->getType() == high->getType() &&
         evolution.isLoopEntryGuardedByCond(&loop, CmpInst::ICMP_SLT, evolution.getSCEV(low), evolution.getSCEV(high));
}

// Takes `left = count; do ... while (--left != 0);`, where `left` serves nothing else.
void narrowCountdown(const Loop& loop, ScalarEvolution& evolution) {
  using namespace PatternMatch;
  ICmpInst* test = loop.getLatchCmpInst();
  BasicBlock* before = loop.getLoopPredecessor();
  BasicBlock* latch = loop.getLoopLatch();
  Instruction* next = nullptr;
  Value* value = nullptr;
  if (!test || !before || !test->isEquality() || !test->hasOneUse() ||
      !match(test, m_ICmp(m_Instruction(next, m_Add(m_OneUse(m_Value(value)), m_AllOnes())), m_Zero())))
    return;
  auto* left = dyn_cast<PHINode>(value);
  const bool goesOnIfTrue = latch->getTerminator()->getSuccessor(0) == loop.getHeader();
  if (!left || left->getParent() != loop.getHeader() || left->getIncomingValueForBlock(latch) != next ||
      !next->hasNUses(2) || goesOnIfTrue != (test->getPredicate() == CmpInst::ICMP_NE) ||
      !isBetweenInts(left->getIncomingValueForBlock(before), loop, evolution))
    return;

  evolution.forgetLoop(&loop);
  IRBuilder<> ir(before->getTerminator());
  Type* narrow = ir.getInt32Ty();
  Value* count = ir.CreateTrunc(left->getIncomingValueForBlock(before), narrow);
  ir.SetInsertPoint(left);
  PHINode* counter = ir.CreatePHI(narrow, 2);
  ir.SetInsertPoint(test);
  Value* less = ir.CreateSub(counter, ir.getInt32(1));
  for (BasicBlock* from : left->blocks()) counter->addIncoming(from == before ? count : less, from);
  test->setOperand(0, less);
  test->setOperand(1, ir.getInt32(0));
}

}  // namespace

void hoistSizeQueries(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (isSizeQuery(instruction) && !instruction.getParent()->isEntryBlock())
      instruction.moveBefore(function.getEntryBlock().getTerminator()->getIterator());
}

void narrowLoopCounters(Function& function) {
  const auto isWidePhi = [](const Instruction& value) {
    return isa<PHINode>(value) && value.getType()->isIntegerTy(64);
  };
  if (none_of(instructions(function), isWidePhi)) return;
  LoopFacts facts(function);
  for (const Loop* loop : facts.loops.getLoopsInPreorder()) narrowCountdown(*loop, facts.evolution);
}

}  // namespace moorea
