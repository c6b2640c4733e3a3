#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Finds the loops in which an item may wait for another, as at a lock, and has them yield before each further round.
/// Returns whether there are any: the items of a gang could then wait for each other for ever.
///
/// Unless sub-groups are `promisedProgress`, a loop that asks a new question in each round does not count, nor does a
/// compare-and-swap retry loop: in each round, one item succeeds.
bool yieldWhileWaiting(llvm::Function& item, bool promisedProgress);

}  // namespace moorea::cpu
