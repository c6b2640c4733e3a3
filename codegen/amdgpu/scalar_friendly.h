// Rewrites, before optimisation, that keep values narrow and in scalar registers.
#pragma once

namespace llvm {
class Function;
}

namespace moorea {

/// Asks for the sizes of the group and the range at the function's start. Left in place, their loads would be merged
/// after a divergent branch into values that LLVM takes to differ between lanes.
void hoistSizeQueries(llvm::Function& function);

/// Makes 32-bit again the loop counters that a producer of SPIR-V has widened to the size of a pointer.
void narrowLoopCounters(llvm::Function& function);

}  // namespace moorea
