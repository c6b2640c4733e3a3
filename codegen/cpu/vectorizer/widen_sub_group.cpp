// A sub-group is one vector, so its operations are the vector's own mask and permutes.
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

Value* ballot(GangBuilder& builder, const Instruction& call, unsigned index) {
  IRBuilder<>& ir = builder.ir;
  Value* votes = ir.CreateAnd(ir.CreateFreeze(builder.vector(call.getOperand(0), index)), builder.mask()[index]);
  return ir.CreateZExt(builder.bits(votes), call.getType());
}

Value* shuffle(GangBuilder& builder, const Instruction& call, unsigned index) {
  IRBuilder<>& ir = builder.ir;
  Value* values = ir.CreateFreeze(builder.vector(call.getOperand(0), index));
  Value* sources = ir.CreateAnd(ir.CreateFreeze(builder.as(builder.shapes[&call], call.getOperand(1), index)),
                                builder.gang.lanes - 1);
  if (!sources->getType()->isVectorTy()) return ir.CreateExtractElement(values, sources);
  // The code generator makes one permute of this.
  Value* result = PoisonValue::get(values->getType());
  for (uint64_t lane = 0; lane < builder.gang.lanes; ++lane)
    result =
        ir.CreateInsertElement(result, ir.CreateExtractElement(values, ir.CreateExtractElement(sources, lane)), lane);
  return result;
}

}  // namespace

void widenSubGroupCall(GangBuilder& builder, const Instruction& call) {
  // The lanes are in step already; the barrier has served by keeping accesses in their order.
  if (isCallTo(&call, kSubGroupBarrier)) return;
  for (const unsigned index : builder.distinctParts(builder.shapes[&call])) {
    Value* result = isCallTo(&call, kLane) ? builder.ir.getInt32(0)
                                           : (isCallTo(&call, kBallot) ? ballot : shuffle)(builder, call, index);
    builder.define(&call, index, result);
  }
}

}  // namespace moorea::cpu
