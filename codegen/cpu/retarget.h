#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace moorea::cpu {

/// Turns the portable frontend's output into a module for the host, in which no integer division traps.
void retarget(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace moorea::cpu
