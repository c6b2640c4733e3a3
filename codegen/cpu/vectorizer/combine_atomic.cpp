// The items of a gang may take their turns at an atomic in any order, so they take them in lane order with nobody in
// between: one operation carries the combined operand, and a prefix scan gives what each item would have seen.
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "codegen/cpu/vectorizer/atomic_algebra.h"
#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

Value* combine(IRBuilderBase& ir, AtomicRMWInst::BinOp operation, Value* a, Value* b) {
  return buildAtomicRMWValue(accumulating(operation), ir, a, b);
}

}  // namespace

bool combineAtomic(GangBuilder& builder, AtomicRMWInst& atomic) {
  if (!atomic.getType()->isIntegerTy() || !builder.shapes[atomic.getPointerOperand()].isUniform()) return false;
  const AtomicRMWInst::BinOp operation = atomic.getOperation();
  const auto neutralBits = neutralOperand(operation, atomic.getType()->getIntegerBitWidth());
  if (!neutralBits) return false;

  IRBuilder<>& ir = builder.ir;
  const unsigned lanes = builder.gang.lanes;
  Constant* neutral = ConstantInt::get(builder.wideType(atomic.getType()), *neutralBits);
  const auto shiftUp = [&](Value* vector, unsigned distance) {
    return ir.CreateShuffleVector(neutral, vector, createSequentialMask(lanes - distance, lanes, 0));
  };

  Value* total = ir.getInt(*neutralBits);
  Parts before;
  for (const auto [index, active] : enumerate(builder.mask())) {
    Value* scan = ir.CreateSelect(active, builder.vector(atomic.getValOperand(), index), neutral);
    for (unsigned distance = 1; distance < lanes; distance *= 2)
      scan = combine(ir, operation, scan, shiftUp(scan, distance));
    before.push_back(combine(ir, operation, shiftUp(scan, 1), ir.CreateVectorSplat(lanes, total)));
    total = combine(ir, operation, total, ir.CreateExtractElement(scan, lanes - 1));
  }

  Instruction* once = ir.Insert(atomic.clone());
  once->setOperand(0, builder.scalar(atomic.getPointerOperand()));
  once->setOperand(1, total);
  for (const auto [index, earlier] : enumerate(before))
    builder.define(&atomic, index, buildAtomicRMWValue(operation, ir, ir.CreateVectorSplat(lanes, once), earlier));
  return true;
}

}  // namespace moorea::cpu
