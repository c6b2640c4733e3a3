// An ordinary store first reads its cache line. For an output that the caches cannot keep, that is a third of a copy's
// traffic, and a non-temporal store avoids it.
#pragma once

#include <llvm/ADT/SmallPtrSet.h>

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
class Value;
}  // namespace llvm

namespace moorea::cpu {

class StreamedBuffers {
 public:
  /// The arguments that are known to exceed the caches and that `item` only writes. There are none if it has a way to
  /// tell another group of its stores, since these stores are not ordered.
  StreamedBuffers(const llvm::Function& item, const KernelInfo& info, const Specialization& known);

  bool empty() const { return arguments_.empty(); }
  bool holds(const llvm::Value* pointer) const;

  /// Has a finished group function's stores of whole vectors to them bypass the caches, wherever they are aligned.
  void bypassCaches(llvm::Function& group) const;

 private:
  const ArgumentInfo* argumentBehind(const llvm::Value* pointer) const;

  const KernelInfo& info_;
  llvm::SmallPtrSet<const ArgumentInfo*, 4> arguments_;
};

}  // namespace moorea::cpu
