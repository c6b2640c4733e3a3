// Passes that keep clear of faults in LLVM 22's AMDGPU back end.
#pragma once

namespace llvm {
class Pass;
}

namespace moorea {

/// The structurizer miscompiles
///
///   if (a || (b && c)) v = -t; else v = r;
///
/// It hoists an instruction that costs nothing, here the negation, out of a branch if the phi that ends the branch uses
/// it, and then rewires that phi as if the branch had only one way in. An empty block between the two stops the
/// hoisting. This must run just before the structurizer, since earlier passes would remove it, and later ones do.
llvm::Pass* createPreventHoisting();

/// For gfx600, the back end crashes on an atomic without a result whose address is the same in all lanes, but has been
/// computed in vector registers. This moves such addresses to scalar ones.
llvm::Pass* createScalarizeAtomicAddresses();

}  // namespace moorea
