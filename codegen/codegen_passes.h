#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace moorea {

/// A list for a target machine to fill with its passes. It adds those that keep clear of faults in LLVM's own, and
/// leaves out those that would take too long on `module`.
class CodegenPasses : public llvm::legacy::PassManager {
 public:
  explicit CodegenPasses(const llvm::Module& module);

  void add(llvm::Pass* pass) override;

 private:
  bool keepsConstantsLocal_;
};

}  // namespace moorea
