#include "codegen/cpu/generic_pointers.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/InferAddressSpaces.h>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {

// Not by name in a pipeline, where the pass would ask the host's target for its generic space and find none.
void inferAddressSpaces(Function& item) {
  FunctionAnalysisManager analyses;
  analyses.registerPass([] { return PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return TargetIRAnalysis(); });
  analyses.registerPass([] { return AssumptionAnalysis(); });
  analyses.registerPass([] { return DominatorTreeAnalysis(); });
  InferAddressSpacesPass(kGenericSpace).run(item, analyses);
}

void answerSpaceQueries(Function& item, uint64_t frameBytes) {
  for (Instruction& query : make_early_inc_range(instructions(item))) {
    const bool asksLocal = isCallTo(&query, "__moorea_is_local");
    if (!asksLocal && !isCallTo(&query, "__moorea_is_private")) continue;
    IRBuilder<> ir(&query);
    Value* start = ir.CreatePtrToInt(item.getArg(asksLocal ? kLocalMemory : kPrivateFrame), ir.getInt64Ty());
    Value* distance = ir.CreateSub(ir.CreatePtrToInt(query.getOperand(0), ir.getInt64Ty()), start);
    query.replaceAllUsesWith(ir.CreateICmpULT(distance, ir.getInt64(asksLocal ? kLocalMemoryLimit : frameBytes)));
    query.eraseFromParent();
  }
}

}  // namespace moorea::cpu
