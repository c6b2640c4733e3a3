#pragma once

#include <llvm/ADT/StringMap.h>

#include <map>

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Argument;
class CallInst;
class Function;
class IRBuilderBase;
class Module;
class Value;
}  // namespace llvm

namespace moorea::nvptx {

/// Makes the kernels ordinary functions, and marks for inlining whatever needs to know which launch it is part of.
void prepareCallees(llvm::Module& module);

/// The function that the card starts for one kernel. Its methods are steps, to be taken in order.
class KernelEntry {
 public:
  /// Adds a function that unpacks the arguments and calls the kernel. `known` may be null.
  KernelEntry(llvm::Module& module, KernelInfo& info, const Specialization* known);

  llvm::Function& function() const { return *function_; }

  /// After inlining: answers the work-item queries, and notes how much local memory the kernel declares.
  void resolveLaunch();
  /// After attributes have been inferred: notes the buffers that are only read, and tells LLVM which cannot overlap.
  void describeBuffers(bool synchronizes);
  /// After optimisation: moves the local variables to their offsets in the group's one block.
  void placeLocalVariables();

 private:
  void declare(llvm::Module& module, const llvm::Function& kernel);
  llvm::Value* addressOf(llvm::IRBuilderBase& ir, uint32_t kernargOffset) const;
  llvm::Value* unpack(llvm::IRBuilderBase& ir, const llvm::Argument& parameter) const;
  llvm::Value* answer(llvm::IRBuilderBase& ir, llvm::StringRef query, unsigned dimension) const;
  void resolveQuery(llvm::CallInst& call) const;
  void layOutLocalVariables();

  KernelInfo& info_;
  Specialization known_;
  bool smallIds_ = false;
  llvm::Function* function_ = nullptr;
  std::map<uint32_t, llvm::Argument*> parameters_;  ///< By their offsets in the kernarg segment.
  llvm::StringMap<uint64_t> localOffsets_;
};

}  // namespace moorea::nvptx
