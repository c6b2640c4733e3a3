// The lists leave out on purpose what hurts widening: passes that make 64-bit induction variables, library calls,
// lookup tables or irreducible loops.
#include "codegen/cpu/scalar_passes.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "codegen/cpu/vectorizer/schedule.h"
#include "codegen/cpu/vectorizer/split_vectors.h"
#include "codegen/emission.h"
#include "device/abi/text.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr std::string_view kCombine = "instcombine<no-verify-fixpoint>";
constexpr uint64_t kLargestArrayInRegisters = 1024;
constexpr uint64_t kLargestUnrolledLoop = 2500;
constexpr unsigned kMostUnrollingRounds = 4;

bool indexesSmallArray(const Loop& loop) {
  for (const BasicBlock* block : loop.blocks()) {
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

// Kernels are written for compilers that unroll whatever lets an array live in registers.
bool markLoopsOverSmallArrays(Function& function) {
  DominatorTree dominators(function);
  LoopInfo loops(dominators);
  if (loops.empty()) return false;
  const TargetLibraryInfoImpl noLibrary(function.getParent()->getTargetTriple());
  TargetLibraryInfo library(noLibrary);
  AssumptionCache assumptions(function);
  ScalarEvolution evolution(function, library, assumptions, dominators, loops);
  bool marked = false;
  for (Loop* loop : loops.getLoopsInPreorder()) {
    uint64_t size = 0;
    for (const BasicBlock* block : loop->blocks()) size += block->size();
    const uint64_t trips = evolution.getSmallConstantTripCount(loop);
    if (trips == 0 || trips * size > kLargestUnrolledLoop || !indexesSmallArray(*loop) ||
        hasUnrollTransformation(loop) != TM_Unspecified)
      continue;
    addStringMetadataToLoop(loop, "llvm.loop.unroll.count", trips);
    marked = true;
  }
  return marked;
}

// On a card, an item that reaches undefined behaviour does not take the host down.
void returnInsteadOfTrapping(Function& function) {
  for (BasicBlock& block : function) {
    Instruction* end = block.getTerminator();
    if (!isa<UnreachableInst>(end)) continue;
    IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
  }
}

}  // namespace

void ScalarPasses::tidy(Function& item) const {
  runPasses(item, machine_, concat("sroa,early-cse,", kCombine, ",simplifycfg"));
}

void ScalarPasses::scalarize(Function& item) const {
  runPasses(item, machine_, "expand-reductions");
  prepareForScalarizer(item);
  runPasses(item, machine_, "scalarizer<load-store>");
}

void ScalarPasses::optimize(Function& item) const {
  if (effort_ == Effort::Least) return;
  const std::string simplify = concat("sroa,early-cse<memssa>,", kCombine, ",simplifycfg");
  runPasses(item, machine_, simplify);
  if (item.size() == 1) return;
  const size_t before = item.getInstructionCount();
  runPasses(item, machine_,
            "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),loop(loop-deletion,loop-unroll-full)");
  if (effort_ == Effort::Quick) {
    if (item.getInstructionCount() != before) runPasses(item, machine_, simplify);
    return;
  }
  runPasses(item, machine_, simplify);
  for (unsigned round = 0; round < kMostUnrollingRounds && markLoopsOverSmallArrays(item); ++round)
    runPasses(item, machine_, concat("loop(loop-unroll-full),", simplify));
  runPasses(item, machine_,
            concat("gvn,sccp,correlated-propagation,bdce,", kCombine, ",dse,loop-mssa(licm),adce,simplifycfg,sroa"));
}

void ScalarPasses::prepareForWidening(Function& item) const {
  runPasses(item, machine_, "early-cse,loop-mssa(licm),adce,lower-switch");
  returnInsteadOfTrapping(item);
  runPasses(item, machine_, "unreachableblockelim,mergereturn,fix-irreducible");
  simplifyLoops(item);
}

void ScalarPasses::finish(Function& group, bool widened) const {
  if (effort_ != Effort::Thorough) return runPasses(group, machine_, "mem2reg,early-cse,simplifycfg,adce");
  runPasses(
      group, machine_,
      concat("mem2reg,early-cse<memssa>,", kCombine, ",simplifycfg,loop-mssa(licm,loop-rotate,licm),adce,",
             widened ? "" : "loop(indvars),loop-vectorize,slp-vectorizer,loop-unroll<O2>,", kCombine, ",simplifycfg"));
}

}  // namespace moorea::cpu
