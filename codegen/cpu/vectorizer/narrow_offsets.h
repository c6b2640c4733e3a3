#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Rewrites each address as root + kOffset(32-bit bytes) + a small constant.
///
/// That is exact for any object smaller than 2 GiB less the slack, which local and private memory always are.
/// Global and constant memory are left alone if `largeBuffers` is set.
void narrowOffsets(llvm::Function& function, bool largeBuffers);

/// Turns the markers into plain extensions, for a function that is not going to be widened.
void lowerOffsets(llvm::Function& function);

}  // namespace moorea::cpu
