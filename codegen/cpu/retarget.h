#pragma once

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace moorea::cpu {

/// Turns the portable frontend's output into a module for the host, in which no integer division traps.
void retarget(llvm::Module& module, llvm::TargetMachine& machine);

/// Makes the program-scope variables of a retargeted module refer to those of the code that is already loaded.
void borrowVariables(llvm::Module& module);

}  // namespace moorea::cpu
