#include "codegen/cpu/unrolling.h"

#include <llvm/Analysis/ScalarEvolutionPatternMatch.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/shape_analysis.h"
#include "codegen/loop_facts.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr uint64_t kLargestArrayInRegisters = 1024;
constexpr uint64_t kLargestUnrolledLoop = 5000;
constexpr uint64_t kLargestUnrolledTree = 300;
constexpr uint64_t kLargestRowLoop = 80;

uint64_t sizeOf(const Loop& loop) {
  uint64_t size = 0;
  for (const BasicBlock* block : loop.blocks()) size += block->size();
  return size;
}

bool mark(Loop& loop, unsigned count) {
  if (hasUnrollTransformation(&loop) != TM_Unspecified) return false;
  addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", count);
  return true;
}

// Its count of trips stays unknown, however the loops around it are unrolled.
bool staysRolled(const Loop& loop, ScalarEvolution& evolution) {
  const SCEV* trips = evolution.getBackedgeTakenCount(&loop);
  return !isa<SCEVCouldNotCompute, SCEVConstant>(trips) && evolution.isLoopInvariant(trips, loop.getOutermostLoop());
}

bool indexesSmallArray(const Loop& loop, LoopFacts& facts) {
  for (const BasicBlock* block : loop.blocks()) {
    if (staysRolled(*facts.loops.getLoopFor(block), facts.evolution)) continue;
    for (const Instruction& instruction : *block) {
      const Value* pointer = getLoadStorePointerOperand(&instruction);
      const auto* array =
          pointer && !loop.isLoopInvariant(pointer) ? dyn_cast<AllocaInst>(getUnderlyingObject(pointer)) : nullptr;
      const auto bytes = array ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
      if (bytes && bytes->getFixedValue() <= kLargestArrayInRegisters) return true;
    }
  }
  return false;
}

// The levels of a reduction, a scan or a sort, in which the items' strides differ from one level to the next.
bool walksTree(const Loop& loop) {
  const auto isLevel = [](const PHINode& phi) {
    return any_of(phi.incoming_values(), [&](Value* next) {
      return PatternMatch::match(next,
                                 PatternMatch::m_Shift(PatternMatch::m_Specific(&phi), PatternMatch::m_ConstantInt()));
    });
  };
  return any_of(loop.getHeader()->phis(), isLevel) &&
         any_of(loop.blocks(), [](const BasicBlock* block) { return any_of(*block, pausesGang); });
}

// Returns the sum of the row's root and offset, if it does.
GetElementPtrInst* walksOwnRow(Instruction& access, const Loop& loop, const ShapeAnalysis& shapes,
                               ScalarEvolution& evolution) {
  Value* pointer = getLoadStorePointerOperand(&access);
  if (!pointer) return nullptr;
  const int64_t bytes = access.getDataLayout().getTypeStoreSize(getLoadStoreType(&access));
  const Step laneStep = shapes[pointer].likelyStep;
  if (laneStep && std::abs(*laneStep) <= 4 * bytes) return nullptr;

  auto* sum = dyn_cast<GetElementPtrInst>(pointer->stripPointerCasts());
  if (sum && sum->hasAllConstantIndices()) sum = dyn_cast<GetElementPtrInst>(sum->getPointerOperand());
  if (!sum || !isCallTo(sum->getOperand(1), kOffset) || !loop.isLoopInvariant(sum->getPointerOperand())) return nullptr;
  using namespace SCEVPatternMatch;
  return match(evolution.getSCEV(cast<CallInst>(sum->getOperand(1))->getArgOperand(0)),
               m_scev_AffineAddRec(m_SCEV(), m_scev_SpecificInt(bytes), m_SpecificLoop(&loop)))
             ? sum
             : nullptr;
}

// Short rows usually lie one after another, where the processor would see a stream if it were not read by lanes.
void prefetchLaterRows(GetElementPtrInst& row, const Loop& loop, ScalarEvolution& evolution) {
  constexpr int kLeadBytes = 3072;
  const auto* offsets = cast<SCEVAddRecExpr>(evolution.getSCEV(cast<CallInst>(row.getOperand(1))->getArgOperand(0)));
  IRBuilder<> ir(loop.getLoopPreheader()->getTerminator());
  SCEVExpander expander(evolution, "row");
  if (!expander.isSafeToExpandAt(offsets->getStart(), &*ir.GetInsertPoint())) return;
  Value* start = expander.expandCodeFor(offsets->getStart(), ir.getInt32Ty(), ir.GetInsertPoint());
  createPrefetch(ir, ir.CreatePtrAdd(row.getPointerOperand(), ir.CreateSExt(start, ir.getInt64Ty())), kLeadBytes);
}

}  // namespace

bool markLoopsWorthUnrolling(Function& item) {
  LoopFacts facts(item);
  bool marked = false;
  DenseMap<const Loop*, uint64_t> growth;  // By the unrolling of the loops within.
  const auto loops = facts.loops.getLoopsInPreorder();
  for (Loop* loop : reverse(loops)) {
    const uint64_t trips = facts.evolution.getSmallConstantTripCount(loop);
    const uint64_t size = sizeOf(*loop) + growth.lookup(loop);
    const uint64_t limit = indexesSmallArray(*loop, facts) ? kLargestUnrolledLoop
                           : walksTree(*loop)              ? kLargestUnrolledTree
                                                           : 0;
    const bool unrolls = trips > 0 && trips * size <= limit && mark(*loop, trips);
    growth[loop->getParentLoop()] += (unrolls ? trips : 1) * size - sizeOf(*loop);
    marked |= unrolls;
  }
  return marked;
}

bool markLoopsAlongRows(const ShapeAnalysis& shapes) {
  LoopFacts facts(shapes.function());
  bool marked = false;
  for (Loop* loop : facts.loops.getLoopsInPreorder()) {
    BasicBlock& body = *loop->getHeader();
    if (loop->getNumBlocks() > 1 || body.size() > kLargestRowLoop ||
        none_of(body, [&](Instruction& access) { return walksOwnRow(access, *loop, shapes, facts.evolution); }))
      continue;
    // Rows of different lengths are mostly short, and what is left over still takes gathers.
    const bool isRagged = shapes.schedule().stops()[shapes.schedule().indexOf(&body)].diverges;
    for (Instruction& access : body)
      if (GetElementPtrInst* row = isRagged ? walksOwnRow(access, *loop, shapes, facts.evolution) : nullptr)
        prefetchLaterRows(*row, *loop, facts.evolution);
    mark(*loop, isRagged ? 4 : 8);
    marked = true;
  }
  return marked;
}

}  // namespace moorea::cpu
