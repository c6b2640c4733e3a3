#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Puts each global atomic minimum or maximum whose result is unused behind a test of whether it would change memory.
/// Most do not, and a load neither locks its cache line nor takes it from the other cores.
void skipIdleAtomics(llvm::Function& item);

}  // namespace moorea::cpu
