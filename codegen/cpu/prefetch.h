#pragma once

#include "codegen/cpu/streaming_stores.h"

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Before each regular access to global memory, asks for what the same access will need a few groups later.
/// Expects the form that ShapeAnalysis does, and a known group size. Returns whether there was any such access.
bool prefetchForLaterGroups(llvm::Function& item, const Specialization& known, unsigned gangWidth,
                            const StreamedBuffers* streamed = nullptr);

}  // namespace moorea::cpu
