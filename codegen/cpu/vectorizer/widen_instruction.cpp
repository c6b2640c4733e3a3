// An instruction becomes scalars where its shape has a lane step, vectors where it has a vector form, and a loop over
// the lanes otherwise.
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "codegen/cpu/vectorizer/avx512_primitives.h"
#include "codegen/cpu/vectorizer/division.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

Value* scalarCopy(GangBuilder& builder, Instruction& instruction, unsigned run) {
  IRBuilder<>& ir = builder.ir;
  const Shape shape = builder.shapes[&instruction];
  Parts operands;
  for (Value* operand : instruction.operand_values()) operands.push_back(builder.scalar(operand, run));
  if (isCallTo(&instruction, kOffset)) return ir.CreateSExt(operands[0], instruction.getType());
  if (shape.isUniform()) return builder.copyWith(instruction, operands);

  // The run's first item may be inactive, so nothing that was proved of the operands need hold for it.
  const auto* disjoint = dyn_cast<PossiblyDisjointInst>(&instruction);
  if (disjoint && disjoint->isDisjoint()) return ir.CreateAdd(operands[0], operands[1]);
  if (isRiskyDivision(instruction)) return createSafeDivision(ir, instruction.getOpcode(), operands[0], operands[1]);
  if (isa<LoadInst>(instruction))
    operands[0] =
        ir.CreateSelect(builder.isNeeded(shape, run), operands[0], builder.harmlessPointer(operands[0]->getType()));
  Instruction* copy = builder.copyWith(instruction, operands);
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  return copy;
}

bool hasVectorForm(const GangBuilder& builder, const Instruction& instruction) {
  if (isa<ExtractValueInst, InsertValueInst, SelectInst, FreezeInst>(instruction))
    return !instruction.getOperand(0)->getType()->isVectorTy();
  if (isa<ExtractElementInst, InsertElementInst>(instruction)) {
    const auto* index = dyn_cast<ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
    return index &&
           index->getValue().ult(cast<FixedVectorType>(instruction.getOperand(0)->getType())->getNumElements());
  }
  const auto isVector = [](const Value* value) { return value->getType()->isVectorTy(); };
  if (isVector(&instruction) || any_of(instruction.operand_values(), isVector)) return false;
  if (const auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) {
    const Intrinsic::ID id = intrinsic->getIntrinsicID();
    return (isTriviallyVectorizable(id) || isa<WithOverflowInst>(intrinsic)) &&
           all_of(intrinsic->args(), [&](const Use& use) {
             return !isVectorIntrinsicWithScalarOpAtArg(id, use.getOperandNo(), nullptr) ||
                    builder.shapes[use].isUniform();
           });
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction); call && isAvx512Primitive(call->getCalledOperand()))
    return true;
  return isa<BinaryOperator, UnaryOperator, CmpInst, CastInst, GetElementPtrInst>(instruction) ||
         isCallTo(&instruction, kOffset);
}

Value* widenIntrinsic(GangBuilder& builder, IntrinsicInst& call, unsigned index) {
  Parts arguments;
  for (const Use& use : call.args()) {
    const bool staysScalar = isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), use.getOperandNo(), nullptr);
    arguments.push_back(staysScalar ? builder.scalar(use) : builder.vector(use, index));
  }
  return builder.ir.CreateIntrinsic(builder.wideType(call.getType()), call.getIntrinsicID(), arguments,
                                    isa<FPMathOperator>(call) ? FMFSource(&call) : FMFSource());
}

Value* vectorCopy(GangBuilder& builder, Instruction& instruction, unsigned index) {
  IRBuilder<>& ir = builder.ir;
  const auto operand = [&](unsigned number) { return builder.vector(instruction.getOperand(number), index); };
  const auto element = [&](unsigned number) -> unsigned {
    return cast<ConstantInt>(instruction.getOperand(number))->getZExtValue();
  };
  Type* type = instruction.getType();
  if (auto* intrinsic = dyn_cast<IntrinsicInst>(&instruction)) return widenIntrinsic(builder, *intrinsic, index);
  if (isCallTo(&instruction, kOffset)) return ir.CreateSExt(operand(0), builder.wideType(type));
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return createAvx512Primitive(ir, *call, map_to_vector(seq(call->arg_size()), operand));
  if (instruction.isIntDivRem())
    if (Value* result = widenDivision(builder, instruction, index)) return result;
  if (isa<ExtractElementInst>(instruction)) return ir.CreateExtractValue(operand(0), element(1));
  if (isa<InsertElementInst>(instruction)) return ir.CreateInsertValue(operand(0), operand(1), element(2));
  if (isa<SelectInst>(instruction)) return builder.blend(operand(0), operand(1), operand(2), type);

  Parts operands;
  for (const Use& use : instruction.operands()) {
    const bool staysScalar = isa<GetElementPtrInst>(instruction) && use.getOperandNo() > 0 && isa<Constant>(use);
    operands.push_back(staysScalar ? use.get() : operand(use.getOperandNo()));
  }
  Instruction* copy = builder.copyWith(instruction, operands);
  copy->mutateType(builder.wideType(type));
  return copy;
}

Value* allActiveItemsAgree(GangBuilder& builder, Value* condition) {
  IRBuilder<>& ir = builder.ir;
  Parts dissent;
  for (const auto [index, active] : enumerate(builder.mask()))
    dissent.push_back(ir.CreateAnd(ir.CreateNot(ir.CreateFreeze(builder.vector(condition, index))), active));
  return ir.CreateNot(builder.any(dissent));
}

// Once per cache line.
void widenPrefetch(GangBuilder& builder, Instruction& prefetch) {
  const Shape shape = builder.shapes[prefetch.getOperand(0)];
  if (shape.isVector()) return runLaneByLane(builder, prefetch);
  const int64_t step = *shape.steps[Shape::Lane];
  const int64_t lanesPerLine = step ? std::max<int64_t>(1, kLineBytes / std::abs(step)) : builder.gang.width();
  Parts operands(prefetch.operand_values());
  for (unsigned row = 0; row < (shape.steps[Shape::Row] == 0 ? 1 : builder.gang.rows); ++row) {
    for (int64_t x = 0; x < builder.gang.width(); x += lanesPerLine) {
      Value* run = builder.scalar(prefetch.getOperand(0), row * builder.gang.columns + x / builder.gang.runLength);
      operands[0] = builder.ir.CreatePtrAdd(run, builder.ir.getInt64(x % builder.gang.runLength * step));
      builder.copyWith(prefetch, operands);
    }
  }
}

// Runs once for the gang, whichever of its items are active.
bool actsOncePerGang(const GangBuilder& builder, const Instruction& instruction) {
  return pausesGang(instruction) ||
         (isa<StoreInst, FenceInst>(instruction) && builder.shapes[&instruction].isUniform());
}

}  // namespace

void widenInstruction(GangBuilder& builder, Instruction& instruction) {
  if (isPrefetch(instruction)) return widenPrefetch(builder, instruction);
  if (isHint(instruction)) return;
  if (isSubGroupCall(instruction)) return widenSubGroupCall(builder, instruction);
  if (isCallTo(&instruction, kAll))
    return builder.define(&instruction, 0, allActiveItemsAgree(builder, instruction.getOperand(0)));
  if (auto* atomic = dyn_cast<AtomicRMWInst>(&instruction); atomic && combineAtomic(builder, *atomic)) return;
  if (actsOncePerGang(builder, instruction)) {
    Parts operands;
    for (Value* operand : instruction.operand_values()) operands.push_back(builder.scalar(operand));
    builder.copyWith(instruction, operands);
    return;
  }

  const Shape shape = builder.shapes[&instruction];
  if (shape.isVector() && !hasVectorForm(builder, instruction)) return runLaneByLane(builder, instruction);
  for (const unsigned part : builder.distinctParts(shape))
    builder.define(&instruction, part, (shape.isVector() ? vectorCopy : scalarCopy)(builder, instruction, part));
}

}  // namespace moorea::cpu
