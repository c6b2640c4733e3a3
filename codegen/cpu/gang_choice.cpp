// More vectors in flight hide latency and share loads and scalar work, until they spill or wait for each other's
// divergent loops. Where that point lies is hard to predict and easy to measure, so several are offered.
#include "codegen/cpu/gang_choice.h"

#include <llvm/IR/InstIterator.h>

#include <bit>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/shape_analysis.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Limits on Traits::size times the vectors in flight, so that the better code arrives within a fraction of a second.
constexpr size_t kLargestVariant = 3000;
constexpr size_t kLargestTotal = 6000;
// Half as many again as there are registers. Beyond that, spills cost more than the hidden latency gains.
constexpr size_t kMostCarriedVectors = 48;
// An access that is not contiguous becomes about this many instructions.
constexpr size_t kIrregularAccessSize = 6;
constexpr size_t kLaneLoopSize = 30;
constexpr size_t kAssumedTrips = 8;
constexpr int64_t kDistantStride = 32;
// With more work than this for each access, prefetching costs nothing; with a smaller slow share, vectors surely win.
constexpr size_t kSizePerPrefetch = 60;
constexpr size_t kSizePerSlowPart = 8;
constexpr size_t kSizePerNarrowValue = 20;
// The processor does not look past more than this to the next gang's loads.
constexpr size_t kLargestWithoutPrefetch = 500;

void noteInstruction(Traits& traits, const Instruction& instruction, const ShapeAnalysis& shapes, bool inLoop) {
  ++traits.size;
  traits.hasLoops |= inLoop;
  const uint64_t bits = shapes[&instruction].isVector() ? instruction.getType()->getScalarSizeInBits() : 0;
  traits.wideValues += bits == 64;
  traits.narrowValues += bits == 8 || bits == 16;

  if (pausesGang(instruction)) {
    traits.hasBarriers = traits.keepsGroupsApart = true;
  } else if (const Value* pointer = getLoadStorePointerOperand(&instruction)) {
    const Shape shape = shapes[pointer];
    const size_t weight = inLoop ? kAssumedTrips : 1;
    const int64_t bytes = instruction.getDataLayout().getTypeStoreSize(getLoadStoreType(&instruction));
    if (!shape.isVector() && !shape.isUniform() && pointer->getType()->getPointerAddressSpace() == kGlobalSpace)
      traits.streamingAccesses += weight;
    if (shape.likelyStep != 0 && shape.steps[Shape::Lane] != bytes) traits.size += kIrregularAccessSize;
    if (!shape.likelyStep || std::abs(*shape.likelyStep) > 4 * bytes) traits.slowSize += kIrregularAccessSize;
    const int64_t stride = shape.likelyStep ? std::abs(*shape.likelyStep) / bytes : kDistantStride;
    if (stride >= kDistantStride) traits.distantAccesses += weight;
    if (stride >= 1 && stride <= 4) traits.denseAccesses += weight;
    traits.sharesLoadsAcrossRows |=
        inLoop && isa<LoadInst>(instruction) && shape.steps[Shape::Lane] != 0 && shape.steps[Shape::Row] == 0;
  } else if (instruction.mayWriteToMemory() && !isa<IntrinsicInst>(instruction)) {
    traits.size += kLaneLoopSize;
    traits.slowSize += kLaneLoopSize;
  }
}

// The most pieces, up to `wanted`, in which `total` can be covered with little left over.
unsigned bestFit(unsigned total, unsigned wanted) {
  unsigned count = std::min(total, wanted);
  while (alignUp(total, count) - total > total / 16) --count;
  return count;
}

Gang gangOf(unsigned vectors, const Traits& traits, const std::array<uint32_t, 3>& size, unsigned lanes) {
  const bool independent = !traits.keepsGroupsApart;
  const unsigned runLength = independent ? lanes : std::min(lanes, std::bit_ceil(size[0]));
  if (runLength < lanes) {
    const unsigned stacked = std::min(lanes / runLength, std::bit_ceil(size[1]));
    return {runLength * stacked, runLength, 1, stacked * bestFit(divideUp(size[1], stacked), vectors)};
  }
  // Independent groups can be merged to any width.
  const auto columnsUpTo = [&](unsigned most) { return independent ? most : bestFit(divideUp(size[0], lanes), most); };
  const auto rowsUpTo = [&](unsigned most) { return bestFit(size[1], most); };
  const unsigned ownColumns = size[1] > 1 ? bestFit(divideUp(size[0], lanes), vectors) : columnsUpTo(vectors);
  const unsigned rows = rowsUpTo(traits.sharesLoadsAcrossRows ? vectors : vectors / ownColumns);
  return {lanes, lanes, columnsUpTo(vectors / rows), rows};
}

}  // namespace

std::vector<Shape> parameterShapes(const Gang& gang, const Specialization& known) {
  std::vector<Shape> shapes(kItemParameters);
  const unsigned runZeros = std::countr_zero(gang.runLength);
  const bool originIsKnown = known.zeroGlobalOffset && known.groupSize[0];
  const unsigned originZeros = originIsKnown ? std::countr_zero(known.groupSize[0]) : 0;
  shapes[kSlot] = Shape::linear(gang, 1, gang.width(), runZeros);
  shapes[kLocalId] = Shape::linear(gang, 1, 0, runZeros);
  shapes[kGlobalId] = Shape::linear(gang, 1, 0, std::min(runZeros, originZeros));
  shapes[kLocalId + 1] = shapes[kGlobalId + 1] = Shape::linear(gang, 0, 1);
  return shapes;
}

Traits traitsOf(Function& item, unsigned lanes) {
  const Gang probe{lanes, lanes, 2, 2};
  const ShapeAnalysis shapes(item, probe, parameterShapes(probe, {}));
  Traits traits;
  traits.keepsGroupsApart = !item.getArg(kLocalMemory)->use_empty();
  for (const Schedule::Stop& stop : shapes.schedule().stops()) {
    const bool inLoop = stop.loop != Schedule::kNone;
    for (const Instruction& instruction : *stop.block) noteInstruction(traits, instruction, shapes, inLoop);
    const size_t vectors = count_if(stop.block->phis(), [&](const PHINode& phi) { return shapes[&phi].isVector(); });
    traits.hasRaggedLoops |= inLoop && stop.diverges && !shapes.schedule().stops()[stop.loop].hasAllItems;
    if (inLoop) traits.carriedValues = std::max(traits.carriedValues, vectors);
  }
  return traits;
}

bool mostlyMovesWideVectors(const Function& item) {
  size_t elementsMoved = 0;
  for (const Instruction& instruction : instructions(item)) {
    const Value* pointer = getLoadStorePointerOperand(&instruction);
    if (!pointer || pointer->getType()->getPointerAddressSpace() != kGlobalSpace) continue;
    if (const auto* type = dyn_cast<FixedVectorType>(getLoadStoreType(&instruction));
        type && type->getNumElements() >= 8)
      elementsMoved += type->getPrimitiveSizeInBits() / 32;
  }
  return elementsMoved > item.getInstructionCount() / 2;
}

std::vector<Candidate> candidatesFor(const Traits& traits, const std::array<uint32_t, 3>& groupSize, unsigned lanes) {
  std::vector<Candidate> candidates;
  size_t total = 0;
  const bool isBoundByMemory = traits.streamingAccesses * kSizePerPrefetch >= traits.size;
  const auto offer = [&](Candidate candidate) {
    candidate.prefetches |= traits.streamingAccesses > 0 && (!isBoundByMemory || traits.size > kLargestWithoutPrefetch);
    const size_t size = traits.size * candidate.gang.vectors();
    const bool isAffordable =
        size <= kLargestVariant && total + size <= kLargestTotal &&
        (candidate.gang.vectors() == 1 || traits.carriedValues * candidate.gang.vectors() <= kMostCarriedVectors);
    if (is_contained(candidates, candidate) || !(isAffordable || (candidates.empty() && candidate.gang.vectors() == 1)))
      return;
    candidates.push_back(candidate);
    total += size;
  };
  const auto withVectors = [&](unsigned count) { return gangOf(count, traits, groupSize, lanes); };

  offer({withVectors(4)});
  if (candidates.empty()) offer({withVectors(2)});
  if (candidates.empty()) offer({withVectors(1)});
  // There may be no neighbours in x for a narrow group to merge with.
  if (!traits.keepsGroupsApart && 2 * groupSize[0] <= lanes && groupSize[0] * groupSize[1] * groupSize[2] >= lanes) {
    Traits apart = traits;
    apart.keepsGroupsApart = true;
    const bool rowsFillVector = std::bit_ceil(groupSize[0]) * groupSize[1] >= lanes;
    offer(rowsFillVector ? Candidate{gangOf(2, apart, groupSize, lanes)}
                         : Candidate{.gang = {lanes, lanes}, .flat = true});
  }
  if (isBoundByMemory && traits.hasHugeOutput) offer({candidates[0].gang, true, true});
  // Only with AVX-512, since later passes take 16 lanes to mean that it is there.
  if (lanes == kLanesWithScatters && kSizePerNarrowValue * traits.narrowValues > traits.size && traits.slowSize == 0)
    offer({gangOf(1, traits, groupSize, 4 * lanes)});
  offer({withVectors(1)});
  if (2 * traits.wideValues > traits.size && lanes >= 8) offer({gangOf(1, traits, groupSize, lanes / 2)});
  if (isBoundByMemory) offer({candidates[0].gang, true});
  offer({withVectors(2)});
  if (traits.hasLoops || traits.hasBarriers) offer({withVectors(8)});
  if ((traits.slowSize * kSizePerSlowPart >= traits.size || traits.hasRaggedLoops || groupSize[0] < lanes) &&
      !is_contained(candidates, Candidate{}))
    candidates.emplace_back();
  return candidates;
}

}  // namespace moorea::cpu
