#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LegacyPassManager.h>

namespace llvm {
class TargetMachine;
}

namespace moorea {

/// A list for a target machine to fill with its passes. It adds those that keep clear of faults in LLVM's own, and
/// leaves out those that would take too long on `module`.
class CodegenPasses : public llvm::legacy::PassManager {
 public:
  CodegenPasses(const llvm::Module& module, const llvm::TargetMachine& machine);

  void add(llvm::Pass* pass) override;

 private:
  bool isGfx6_;
  llvm::StringSet<> leftOut_;
};

}  // namespace moorea
