#pragma once

#include <cstdint>

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace moorea::cpu {

/// Moves every alloca into the frame that `items` work-items share, and returns the frame's size.
/// `slot` is the i32 number of the item among them.
///
/// An array whose address stays in sight is interleaved, so that the items' copies of an element lie side by side.
uint64_t layOutPrivateMemory(llvm::Function& function, llvm::Value* frame, llvm::Value* slot, unsigned items);

/// Whether a pointer is sure to be into that frame, which must be the function's only generic pointer parameter.
bool isInPrivateFrame(const llvm::Value* pointer);

}  // namespace moorea::cpu
