#pragma once

#include <llvm/IR/LegacyPassManager.h>

namespace moorea {

/// A list for a target machine to fill with its passes. It adds those that keep clear of faults in LLVM's own.
class CodegenPasses : public llvm::legacy::PassManager {
 public:
  void add(llvm::Pass* pass) override;
};

}  // namespace moorea
