#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Whether an item may loop until another has done something, as at a lock. The items of a gang would then wait for
/// each other for ever. A compare-and-swap retry loop does not count: in each round, one item succeeds.
bool maySpinOnAnotherItem(llvm::Function& item);

}  // namespace moorea::cpu
