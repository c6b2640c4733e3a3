// Rewrites of the portable program into what an NVIDIA card has instructions for.
#pragma once

namespace llvm {
class Module;
}

namespace moorea::nvptx {

/// Redefines the library's float functions for which the hardware's approximations are accurate enough.
void useTranscendentalUnit(llvm::Module& module, bool relaxedMath);

/// Replaces the primitives for barriers, sub-groups and generic pointers, and narrows the scope of atomics and fences
/// to the card. Returns whether any work-item may wait for another's ordinary stores.
bool lowerSynchronization(llvm::Module& module);

/// Constant memory is ordinary global memory, read through the read-only cache: the card's own kind is 64 KiB that no
/// buffer can be part of. Best run after optimisation, which gains from the separate address space.
void moveConstantsToGlobalMemory(llvm::Module& module);

/// Picks the faster float divisions and square roots where OpenCL's accuracy allows them, and avoids an instruction
/// that is compiled wrongly.
/// `boundsKeepNans` says that the card has min.NaN and max.NaN.
void chooseInstructions(llvm::Module& module, bool boundsKeepNans);

}  // namespace moorea::nvptx
