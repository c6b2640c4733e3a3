#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// The region that a gang starts in, and the one that it is in once it has ended.
constexpr uint32_t kFirstRegion = 0;
constexpr uint32_t kNoRegion = ~0U >> 1;
/// Set in the number of a region that follows a yield, and no barrier.
constexpr uint32_t kAfterYield = ~kNoRegion;

struct Resumable {
  /// The old parameters, then `ptr context, i32 region`. Runs that region, and returns the one after its barrier.
  llvm::Function* function;
  /// The gang's own memory for the values that outlive a barrier.
  uint64_t contextBytes;
};

/// Cuts a gang's function at its barriers and yields, and replaces it. Its allocas must hold nothing across a barrier.
Resumable cutAtBarriers(llvm::Function& function);

}  // namespace moorea::cpu
