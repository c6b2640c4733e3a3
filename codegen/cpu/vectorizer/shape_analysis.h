#pragma once

#include <llvm/ADT/ArrayRef.h>

#include "codegen/cpu/vectorizer/schedule.h"
#include "codegen/cpu/vectorizer/shape.h"

namespace moorea::cpu {

/// Finds the Shape of every value of a one-item function, together with its Schedule: each depends on the other.
/// Expects the form that simplifyLoops() gives.
class ShapeAnalysis {
 public:
  ShapeAnalysis(llvm::Function& function, const Gang& gang, llvm::ArrayRef<Shape> arguments);

  Shape operator[](const llvm::Value* value) const;

  llvm::Function& function() const { return function_; }
  const Gang& gang() const { return gang_; }
  const Schedule& schedule() const { return schedule_; }

 private:
  bool diverges(const llvm::BasicBlock& block) const;
  bool refine(const Schedule::Stop& stop);
  Shape phiShape(const llvm::Instruction& phi, bool joins) const;

  llvm::Function& function_;
  Gang gang_;
  Schedule schedule_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

}  // namespace moorea::cpu
