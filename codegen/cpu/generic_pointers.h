#pragma once

#include <cstdint>

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Gives accesses through generic pointers their true address space, wherever it can be seen.
void inferAddressSpaces(llvm::Function& item);

/// Replaces the library's questions about where a generic pointer points. Private memory must have been laid out.
void answerSpaceQueries(llvm::Function& item, uint64_t frameBytes);

}  // namespace moorea::cpu
