#pragma once

namespace llvm {
class Function;
}

namespace moorea::cpu {

/// Gives an item function a second body, without clamps and border tests, for the gangs that lie far from every border
/// of the grid. Returns whether it did; the new body then needs simplifying.
bool versionInterior(llvm::Function& item);

}  // namespace moorea::cpu
