#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Does what LLVM's scalarizer leaves undone, and runs before it: block copies become loads and stores, vectors of
/// small integers move through memory as words, and casts between vectors of different lengths become shifts.
void prepareForScalarizer(llvm::Function& function);

}  // namespace moorea::cpu
