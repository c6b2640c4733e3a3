#pragma once

namespace llvm {
class Function;
}

namespace moorea {

class BuiltinArchive;

/// Defines a vector builtin as a call of its scalar overload for each element, if the archive has that overload.
bool defineElementwise(llvm::Function& builtin, const BuiltinArchive& archive);

}  // namespace moorea
