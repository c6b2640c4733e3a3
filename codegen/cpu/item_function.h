#pragma once

#include <llvm/ADT/MapVector.h>

#include "device/abi/compiler_protocol.h"

namespace llvm {
class Function;
class GlobalVariable;
class Value;
}  // namespace llvm

namespace moorea::cpu {

/// The parameters of an item function. Those that name ids and sizes stand for three, one per dimension.
enum ItemParameter : uint8_t {
  kKernarg,
  kLocalMemory,
  kPrivateFrame,
  kTallies,  ///< See Tally.
  kSlot,     ///< The item's number in its gang.
  kLocalId,
  kGlobalId = kLocalId + 3,  ///< An i32, unless the launch is large.
  kGroupId = kGlobalId + 3,
  kGroupSize = kGroupId + 3,
  kItemParameters = kGroupSize + 3,
};

/// A kernel as one work-item runs it: a single function that gets all it knows through its parameters.
struct ItemFunction {
  llvm::Function* function = nullptr;
  /// The static local variables and their offsets. They stay globals for now, which tells the optimiser most.
  llvm::MapVector<llvm::GlobalVariable*, uint64_t> localVariables;
  uint64_t localBytes = 0;
  bool usesSubGroups = false;
};

/// Inlines `kernel` and all that it calls. `info` must have its argument offsets, and the hidden one.
ItemFunction makeItemFunction(llvm::Function& kernel, const KernelInfo& info, const Specialization& known,
                              unsigned subGroupSize);

/// The buffer, image or local argument that `value` is the load of, if any.
const ArgumentInfo* argumentLoadedBy(const llvm::Value* value, const KernelInfo& info);

/// Moves the static local variables to their offsets in kLocalMemory.
void placeLocalVariables(const ItemFunction& item);

}  // namespace moorea::cpu
