// An optimistic fixed point. Every branch starts as uniform, and a loop's phi as the value that enters it. Shapes only
// ever lose information; as branches turn divergent, the schedule shows which phi nodes mix the values of several
// edges.
#include "codegen/cpu/vectorizer/shape_analysis.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace moorea::cpu {

ShapeAnalysis::ShapeAnalysis(Function& function, const Gang& gang, ArrayRef<Shape> arguments)
    : function_(function), gang_(gang), schedule_(function) {
  for (const Argument& argument : function.args()) shapes_[&argument] = arguments[argument.getArgNo()];
  for (bool changed = true; changed;) {
    schedule_.plan([&](const BasicBlock& block) { return diverges(block); });
    changed = false;
    for (const Schedule::Stop& stop : schedule_.stops()) changed |= refine(stop);
  }
}

Shape ShapeAnalysis::operator[](const Value* value) const {
  if (const auto* constant = dyn_cast<ConstantInt>(value))
    return {.zeros = std::min(64U, constant->getValue().countr_zero())};
  return shapes_.lookup(value);
}

bool ShapeAnalysis::diverges(const BasicBlock& block) const {
  const auto* branch = dyn_cast<BranchInst>(block.getTerminator());
  return branch && branch->isConditional() && !(*this)[branch->getCondition()].isUniform();
}

bool ShapeAnalysis::refine(const Schedule::Stop& stop) {
  bool changed = false;
  for (const Instruction& instruction : *stop.block) {
    if (instruction.isTerminator()) break;
    const Shape found = isa<PHINode>(instruction)
                            ? phiShape(instruction, stop.joins)
                            : resultShape(instruction, gang_, [&](const Value* value) { return (*this)[value]; });
    const auto [entry, isNew] = shapes_.try_emplace(&instruction, found);
    const Shape lowered = meet(entry->second, found);
    changed |= isNew || lowered != entry->second;
    entry->second = lowered;
  }
  return changed;
}

Shape ShapeAnalysis::phiShape(const Instruction& phi, bool joins) const {
  std::optional<Shape> shape;
  for (const Value* incoming : phi.operand_values()) {
    if (isa<Instruction>(incoming) && !shapes_.contains(incoming)) continue;
    shape = shape ? meet(*shape, (*this)[incoming]) : (*this)[incoming];
  }
  if (!joins) return *shape;
  Shape mixed = Shape::varying();
  if (shape->likelyStep != 0) mixed.likelyStep = shape->likelyStep;
  return mixed;
}

}  // namespace moorea::cpu
