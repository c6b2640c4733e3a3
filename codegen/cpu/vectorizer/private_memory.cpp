// With a granule of g bytes, an item's byte `o` of an interleaved array lies at (o - o % g) * items + slot * g + o % g.
// An index that all items share then gives one contiguous access, and the later passes need to know nothing more.
#include "codegen/cpu/vectorizer/private_memory.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/pointer_offsets.h"
#include "device/abi/error.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr uint64_t kLargestGranule = 8;
constexpr uint64_t kLargestFrame = uint64_t{1} << 30;

struct Uses {
  SmallSetVector<Instruction*, 16> pointers;
  SmallVector<Instruction*> accesses;
  uint64_t granule = 1;
};

// Nothing if the address escapes, meets another object's, or is used for an access that could straddle granules.
std::optional<Uses> traceUses(AllocaInst& array) {
  Uses uses;
  uses.pointers.insert(&array);
  for (size_t next = 0; next < uses.pointers.size(); ++next) {
    for (const Use& use : uses.pointers[next]->uses()) {
      auto* user = cast<Instruction>(use.getUser());
      if (isa<ICmpInst>(user)) continue;
      if (isa<GetElementPtrInst, PHINode, SelectInst>(user)) {
        uses.pointers.insert(user);
        continue;
      }
      if (!isa<LoadInst, StoreInst>(user) || use.getOperandNo() != user->getNumOperands() - 1) return std::nullopt;
      const uint64_t bytes = array.getDataLayout().getTypeStoreSize(getLoadStoreType(user));
      if (bytes > kLargestGranule || getLoadStoreAlignment(user) < bytes) return std::nullopt;
      uses.granule = std::max(uses.granule, PowerOf2Ceil(bytes));
      uses.accesses.push_back(user);
    }
  }
  for (const Instruction* pointer : uses.pointers)
    for (Value* operand : pointer->operands())
      if (operand->getType()->isPointerTy() && !uses.pointers.contains(dyn_cast<Instruction>(operand)))
        return std::nullopt;
  return uses;
}

void interleave(AllocaInst& array, const Uses& uses, Value* start, unsigned items) {
  PointerOffsets offsets(array);
  for (Instruction* access : uses.accesses) {
    Use& pointer = access->getOperandUse(access->getNumOperands() - 1);
    Value* offset = offsets.of(pointer);
    IRBuilder<> ir(access);
    Value* within =
        getLoadStoreAlignment(access) < uses.granule ? ir.CreateAnd(offset, uses.granule - 1) : ir.getInt64(0);
    pointer =
        ir.CreatePtrAdd(start, ir.CreateAdd(ir.CreateMul(ir.CreateSub(offset, within), ir.getInt64(items)), within));
    setLoadStoreAlignment(access, std::min(getLoadStoreAlignment(access), Align(uses.granule)));
  }
}

}  // namespace

uint64_t layOutPrivateMemory(Function& function, Value* frame, Value* slot, unsigned items) {
  SmallVector<AllocaInst*> arrays;
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    if (auto* array = dyn_cast<AllocaInst>(&instruction)) arrays.push_back(array);
    if (isa<LifetimeIntrinsic>(instruction)) instruction.eraseFromParent();
  }

  uint64_t frameBytes = 0;
  for (AllocaInst* array : arrays) {
    const std::optional<TypeSize> size = array->getAllocationSize(function.getDataLayout());
    require(size.has_value(), CL_BUILD_PROGRAM_FAILURE, "a private array has no constant size");
    const std::optional<Uses> uses = items > 1 ? traceUses(*array) : std::nullopt;
    const uint64_t itemBytes =
        alignTo(size->getFixedValue(), std::max(array->getAlign(), Align(uses ? uses->granule : 1)));
    const uint64_t offset = alignTo(frameBytes, std::max(array->getAlign(), Align(items > 1 ? 64 : 1)));
    require(itemBytes <= kLargestFrame && offset + itemBytes * items <= kLargestFrame, CL_BUILD_PROGRAM_FAILURE,
            "private memory (", itemBytes, " bytes) exceeds the limit (", kLargestFrame / items, ")");
    frameBytes = offset + itemBytes * items;

    IRBuilder<> ir(array);
    Value* own = ir.CreateMul(ir.CreateZExt(slot, ir.getInt64Ty()), ir.getInt64(uses ? uses->granule : itemBytes));
    Value* base = ir.CreatePtrAdd(frame, ir.getInt64(offset));
    Value* start = ir.CreatePtrAdd(base, own);
    if (uses) interleave(*array, *uses, start, items);
    // Of an interleaved array, only comparisons still use the old pointers. They get a range that is all their own.
    array->replaceAllUsesWith(uses ? base : start);
    array->eraseFromParent();
  }
  return frameBytes;
}

bool isInPrivateFrame(const Value* pointer) {
  const Value* object = getUnderlyingObject(pointer);
  return isa<Argument>(object) && object->getType()->getPointerAddressSpace() == kGenericSpace;
}

}  // namespace moorea::cpu
