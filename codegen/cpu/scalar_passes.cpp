// The lists leave out on purpose what hurts widening: passes that make 64-bit induction variables, library calls,
// lookup tables or irreducible loops, and partial redundancy elimination, whose phi nodes hide strides.
#include "codegen/cpu/scalar_passes.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "codegen/cpu/unrolling.h"
#include "codegen/cpu/vectorizer/schedule.h"
#include "codegen/cpu/vectorizer/split_vectors.h"
#include "codegen/emission.h"
#include "device/abi/text.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr std::string_view kCombine = "instcombine<no-verify-fixpoint>";
constexpr unsigned kMostUnrollingRounds = 4;

// On a card, an item that reaches undefined behaviour does not take the host down.
void returnInsteadOfTrapping(Function& function) {
  for (BasicBlock& block : function) {
    Instruction* end = block.getTerminator();
    if (!isa<UnreachableInst>(end)) continue;
    IRBuilder<>(end).CreateRetVoid();
    end->eraseFromParent();
  }
}

// LLVM 22's x86 back end folds a truncation into such a store, and then writes the lane at its old width.
void unmaskSingleLaneStores(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    auto* store = dyn_cast<IntrinsicInst>(&instruction);
    if (!store || store->getIntrinsicID() != Intrinsic::masked_store || !isa<Constant>(store->getArgOperand(2)))
      continue;
    const APInt lanes = possiblyDemandedEltsInMask(store->getArgOperand(2));
    if (!lanes.isPowerOf2()) continue;
    IRBuilder<> ir(store);
    Value* value = ir.CreateExtractElement(store->getArgOperand(0), lanes.logBase2());
    ir.CreateAlignedStore(value, ir.CreateConstGEP1_32(value->getType(), store->getArgOperand(1), lanes.logBase2()),
                          Align(1));
    store->eraseFromParent();
  }
}

// The back end gives a gather or scatter 32-bit offsets only if it sees them sign-extended in the same block.
void restateOffsets(Function& function) {
  using namespace PatternMatch;
  for (Instruction& access : instructions(function)) {
    const bool isScatter = match(&access, m_Intrinsic<Intrinsic::masked_scatter>());
    if (!isScatter && !match(&access, m_Intrinsic<Intrinsic::masked_gather>())) continue;
    Use& pointers = access.getOperandUse(isScatter);
    auto* sum = dyn_cast<GetElementPtrInst>(pointers);
    Value* offsets = nullptr;
    if (!sum || sum->getNumIndices() != 1 || !match(sum->getOperand(1), m_SExtLike(m_Value(offsets)))) continue;
    IRBuilder<> ir(&access);
    pointers = ir.CreateGEP(sum->getSourceElementType(), sum->getPointerOperand(),
                            ir.CreateSExt(offsets, sum->getOperand(1)->getType()));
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
  // The library asks whether an exponent, say, is constant, and by now known arguments have made it so.
  runPasses(item, machine_, concat("instsimplify,lower-constant-intrinsics,", simplify));
  if (item.size() == 1) return;
  const size_t before = item.getInstructionCount();
  runPasses(item, machine_,
            "loop-mssa(licm<no-allowspeculation>,loop-rotate,licm),loop(loop-deletion,loop-unroll-full)");
  if (effort_ == Effort::Quick) {
    if (item.getInstructionCount() != before) runPasses(item, machine_, simplify);
    return;
  }
  runPasses(item, machine_, simplify);
  for (unsigned round = 0; round < kMostUnrollingRounds && markLoopsWorthUnrolling(item); ++round)
    runPasses(item, machine_, concat("loop(loop-unroll-full),", simplify));
  runPasses(item, machine_,
            concat("reassociate,gvn<no-pre>,sccp,correlated-propagation,bdce,", kCombine,
                   ",dse,loop-mssa(licm),adce,simplifycfg,sroa"));
}

void ScalarPasses::simplify(Function& item) const { runPasses(item, machine_, "instsimplify,simplifycfg,early-cse"); }

void ScalarPasses::unrollMarkedLoops(Function& item) const {
  runPasses(item, machine_, "loop-unroll<O2;no-partial;no-runtime;no-peeling>");
  simplify(item);
}

void ScalarPasses::prepareForWidening(Function& item) const {
  runPasses(item, machine_, "early-cse,loop-mssa(licm),instsimplify,adce,lower-switch");
  returnInsteadOfTrapping(item);
  runPasses(item, machine_, "unreachableblockelim,mergereturn,fix-irreducible");
  simplifyLoops(item);
}

void ScalarPasses::finish(Function& group, bool widened) const {
  const char* forScalarCode =
      "loop(indvars),loop-vectorize<interleave-forced-only>,slp-vectorizer,loop-unroll<O2;no-runtime>,";
  runPasses(group, machine_,
            effort_ != Effort::Thorough
                ? "mem2reg,early-cse,simplifycfg,adce"
                : concat("mem2reg,early-cse<memssa>,", kCombine, ",simplifycfg,loop-mssa(licm,loop-rotate,licm),adce,",
                         widened ? "" : forScalarCode, kCombine, ",simplifycfg"));
  unmaskSingleLaneStores(group);
  restateOffsets(group);
}

}  // namespace moorea::cpu
