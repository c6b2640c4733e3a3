// The value is computed for a run whose first item has 0 in every id and argument. Since runs are aligned, the pattern
// repeats in the others as long as all divisors are powers of two.
#include "codegen/cpu/vectorizer/lane_pattern.h"

#include <llvm/Analysis/ConstantFolding.h>

#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kDeepest = 10;

Step valueIn(int64_t lane, const Value* value, const ShapeAnalysis& shapes, unsigned depth);

Step resultIn(int64_t lane, const BinaryOperator& operation, const ShapeAnalysis& shapes, unsigned depth) {
  const bool isSum = operation.getOpcode() == Instruction::Add || operation.getOpcode() == Instruction::Sub ||
                     operation.getOpcode() == Instruction::Or;
  const auto* constant = dyn_cast<ConstantInt>(operation.getOperand(1));
  if (!isSum && (!constant || (operation.isIntDivRem() && !constant->getValue().isPowerOf2()))) return std::nullopt;
  const Step a = valueIn(lane, operation.getOperand(0), shapes, depth);
  const Step b = isSum ? valueIn(lane, operation.getOperand(1), shapes, depth) : constant->getValue().trySExtValue();
  if (!a || !b) return std::nullopt;
  const auto wide = [&](int64_t number) { return ConstantInt::get(operation.getContext(), APInt(64, number, true)); };
  const auto* result = dyn_cast_or_null<ConstantInt>(
      ConstantFoldBinaryOpOperands(operation.getOpcode(), wide(*a), wide(*b), operation.getDataLayout()));
  return result ? Step(result->getSExtValue()) : std::nullopt;
}

Step valueIn(int64_t lane, const Value* value, const ShapeAnalysis& shapes, unsigned depth) {
  if (const Step step = shapes[value].steps[Shape::Lane]) return static_cast<uint64_t>(*step) * lane;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || ++depth > kDeepest) return std::nullopt;
  if (const auto* operation = dyn_cast<BinaryOperator>(instruction)) return resultIn(lane, *operation, shapes, depth);
  if (isa<SExtInst, ZExtInst, TruncInst, FreezeInst>(instruction) || isCallTo(instruction, kOffset))
    return valueIn(lane, instruction->getOperand(0), shapes, depth);
  const auto* sum = dyn_cast<GetElementPtrInst>(instruction);
  if (!sum || sum->getNumIndices() != 1 || !sum->getSourceElementType()->isIntegerTy(8)) return std::nullopt;
  const Step root = valueIn(lane, sum->getPointerOperand(), shapes, depth);
  const Step offset = valueIn(lane, sum->getOperand(1), shapes, depth);
  return root && offset ? Step(static_cast<uint64_t>(*root) + *offset) : std::nullopt;
}

}  // namespace

SmallVector<int64_t> likelyPattern(const Value* value, const ShapeAnalysis& shapes, unsigned lanes) {
  SmallVector<int64_t> pattern;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    const Step own = valueIn(lane, value, shapes, 0);
    if (!own || !isInt<32>(*own)) return {};
    pattern.push_back(*own);
  }
  for (int64_t& distance : reverse(pattern)) distance -= pattern[0];
  return pattern;
}

}  // namespace moorea::cpu
