// In `tree[right] += tree[right - span]` or `atomic_inc(&counts[samples[i]])`, vectors only carry lanes from one
// scattered access to the next, and pay for idle lanes too. Scalar code keeps each value in a register instead.
#include "codegen/cpu/vectorizer/serial_blocks.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/PatternMatch.h>

#include <set>

#include "codegen/cpu/vectorizer/lane_pattern.h"
#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace moorea::cpu {
namespace {

// Costs for one item, in scalar instructions.
constexpr size_t kScatterCost = 6;
constexpr size_t kGatherCost = 4;
constexpr size_t kLoopCost = 3;
constexpr size_t kSlowInstructionCost = 12;

using Members = SmallPtrSet<const Value*, 16>;

bool exchangesNeighbours(const AccessGroup& group, const ShapeAnalysis& shapes) {
  const unsigned lanes = shapes.gang().lanes;
  const SmallVector<int64_t> distances = likelyPattern(group.base, shapes, lanes);
  if (distances.empty() || std::set(distances.begin(), distances.end()).size() < lanes) return false;
  const auto [lowest, highest] = std::ranges::minmax(distances);
  return std::cmp_less(highest - lowest, kLongestPattern * lanes * group.fieldType->getScalarSizeInBits() / 8);
}

// What the vector form of an access costs, if its lanes are scattered.
size_t scatteredCost(const Instruction& access, const ShapeAnalysis& shapes, const AccessGroups& accesses) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(access)) return shapes[access.getOperand(0)].isUniform() ? 0 : kScatterCost;
  const AccessGroup* group = accesses.groupOf(access);
  if (!group || group->position != &access) return 0;
  const Shape shape = shapes[group->base];
  const int64_t bytes = access.getDataLayout().getTypeStoreSize(group->fieldType);
  const bool isDense = shape.likelyStep && std::abs(*shape.likelyStep) <= densestStride(group->fields.size()) * bytes;
  if (isDense || shape.steps[Shape::Row] == bytes || exchangesNeighbours(*group, shapes)) return 0;
  return isa<StoreInst>(access) ? kScatterCost : kGatherCost;
}

size_t scalarCost(const Instruction& instruction) {
  if (isa<GetElementPtrInst, ZExtInst, SExtInst, FreezeInst>(instruction) || isCallTo(&instruction, kOffset)) return 0;
  if (isa<MinMaxIntrinsic>(instruction) ||
      match(&instruction, m_CombineOr(m_Intrinsic<Intrinsic::fmuladd>(), m_FAbs(m_Value()))))
    return 2;
  const bool isSlow =
      isa<CallInst>(instruction) || instruction.isIntDivRem() || instruction.getOpcode() == Instruction::FDiv;
  return isSlow ? kSlowInstructionCost : 1;
}

bool differsInEveryVector(const Shape& shape, const Gang& gang) {
  return shape.isVector() && (gang.columns == 1 || !shape.steps[Shape::Column]) &&
         (gang.rows == gang.runsPerVector() || !shape.steps[Shape::Row]);
}

// Nothing if the block holds what the items must do together.
std::optional<Members> accessesOf(const BasicBlock& block, const ShapeAnalysis& shapes) {
  Members found;
  bool hasWritten = false;
  for (const Instruction& instruction : block) {
    const bool isVector = shapes[&instruction].isVector();
    if (isHint(instruction) || (!isVector && instruction.hasMetadata(LLVMContext::MD_invariant_load))) continue;
    if (isa<CallInst>(instruction) && !isa<IntrinsicInst>(instruction) && !isCallTo(&instruction, kOffset))
      return std::nullopt;
    if (!instruction.mayReadOrWriteMemory()) continue;
    const bool isCombined = isa<AtomicRMWInst>(instruction) && shapes[instruction.getOperand(0)].isUniform();
    if (isCombined || isa<CallInst, FenceInst>(instruction)) return std::nullopt;
    hasWritten |= instruction.mayWriteToMemory();
    if (hasWritten || isVector) found.insert(&instruction);
  }
  return found;
}

SerialBlock divide(BasicBlock& block, const Members& accesses) {
  const auto body = make_range(block.begin(), block.getTerminator()->getIterator());
  Members late = accesses;
  for (const Instruction& instruction : body)
    if (!isa<PHINode>(instruction) &&
        any_of(instruction.operand_values(), [&](const Value* operand) { return late.contains(operand); }))
      late.insert(&instruction);
  Members serial = accesses;
  Members wanted;
  for (const Instruction& instruction : reverse(body)) {
    if (!late.contains(&instruction)) continue;
    if (serial.contains(&instruction)) serial.insert_range(instruction.operand_values());
    const auto needsVectors = [&](const User* user) {
      return !late.contains(user) || (wanted.contains(user) && !accesses.contains(user));
    };
    if (any_of(instruction.users(), needsVectors)) wanted.insert(&instruction);
  }

  SerialBlock plan;
  for (Instruction& instruction : body) {
    if (!late.contains(&instruction))
      plan.before.push_back(&instruction);
    else if (serial.contains(&instruction))
      plan.serial.push_back(&instruction);
    if (wanted.contains(&instruction))
      (accesses.contains(&instruction) ? plan.results : plan.after).push_back(&instruction);
  }
  return plan;
}

}  // namespace

std::optional<SerialBlock> planSerialBlock(BasicBlock& block, const ShapeAnalysis& shapes,
                                           const AccessGroups& accesses) {
  const auto scatters = [&](const Instruction& access) {
    return access.mayWriteToMemory() && scatteredCost(access, shapes, accesses) != 0;
  };
  const std::optional<Members> members = any_of(block, scatters) ? accessesOf(block, shapes) : std::nullopt;
  if (!members) return std::nullopt;

  SerialBlock plan = divide(block, *members);
  size_t asVectors = 0;
  size_t asScalars = kLoopCost + plan.results.size();
  for (const Instruction* instruction : plan.serial) {
    asVectors += scatteredCost(*instruction, shapes, accesses);
    asScalars += scalarCost(*instruction);
  }
  const auto canBeCollected = [&](const Value* result) { return differsInEveryVector(shapes[result], shapes.gang()); };
  return asScalars <= asVectors && all_of(plan.results, canBeCollected) ? std::optional(std::move(plan)) : std::nullopt;
}

}  // namespace moorea::cpu
