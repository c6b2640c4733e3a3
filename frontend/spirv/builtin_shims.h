#pragma once

#include <set>
#include <string>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace moorea::spirv {

/// OpenCL C that defines a function for each builtin that `translated` calls. `imports` are not builtins.
std::string writeShims(const llvm::Module& translated, const std::set<std::string>& imports);

/// The name of that function.
std::string shimName(const llvm::Function& builtin);

}  // namespace moorea::spirv
