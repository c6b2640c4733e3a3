// What LLVM's own passes do for an item function, before and after it is widened.
#pragma once

#include <cstdint>

namespace llvm {
class Function;
class TargetMachine;
}  // namespace llvm

namespace moorea::cpu {

enum class Effort : uint8_t {
  Least,     ///< For -cl-opt-disable.
  Quick,     ///< For the code that a build waits for.
  Thorough,  ///< For a hot kernel, in the background.
};

class ScalarPasses {
 public:
  ScalarPasses(llvm::TargetMachine& machine, Effort effort) : machine_(machine), effort_(effort) {}

  /// Enough to show each access's base and constant offset.
  void tidy(llvm::Function& item) const;
  /// Turns OpenCL's vectors into their components.
  void scalarize(llvm::Function& item) const;
  void optimize(llvm::Function& item) const;
  /// Removes what has become constant.
  void simplify(llvm::Function& item) const;
  void unrollMarkedLoops(llvm::Function& item) const;
  /// Leaves the form that ShapeAnalysis expects.
  void prepareForWidening(llvm::Function& item) const;
  void finish(llvm::Function& group, bool widened) const;

 private:
  llvm::TargetMachine& machine_;
  Effort effort_;
};

}  // namespace moorea::cpu
