#include "codegen/cpu/vectorizer/split_exits.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace moorea::cpu {
namespace {

// `exit` is the successor that either test alone can lead to.
void split(BranchInst& branch, unsigned exit, Value* uniform, Value* varying) {
  BasicBlock* first = branch.getParent();
  BasicBlock* second = first->splitBasicBlock(&branch);
  branch.setCondition(varying);
  BasicBlock* outside = branch.getSuccessor(exit);
  for (PHINode& phi : outside->phis()) phi.addIncoming(phi.getIncomingValueForBlock(second), first);
  first->getTerminator()->eraseFromParent();
  IRBuilder<> ir(first);
  ir.CreateCondBr(ir.CreateFreeze(uniform), exit == 0 ? outside : second, exit == 0 ? second : outside);
}

}  // namespace

bool splitUniformExits(const ShapeAnalysis& shapes) {
  const auto& stops = shapes.schedule().stops();
  bool changed = false;
  for (const Schedule::Stop& stop : stops) {
    if (!stop.diverges || stop.loop == Schedule::kNone) continue;
    auto& branch = *cast<BranchInst>(stop.block->getTerminator());
    Value* a = nullptr;
    Value* b = nullptr;
    if (!match(branch.getCondition(), m_LogicalOp(m_Value(a), m_Value(b)))) continue;
    const unsigned exit = match(branch.getCondition(), m_LogicalAnd()) ? 1 : 0;
    if (shapes[b].isUniform()) std::swap(a, b);
    if (!shapes[a].isUniform() || stop.edges[exit].target < stops[stop.loop].end) continue;
    split(branch, exit, a, b);
    changed = true;
  }
  if (changed) simplifyLoops(shapes.function());
  return changed;
}

}  // namespace moorea::cpu
