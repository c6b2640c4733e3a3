// The checkers see machine code, which hides two things.
//
// It does not say where one variable ends and the next begins, and a private array may be in registers. So an access
// to a variable, unless it is plainly in bounds, becomes
//
//   if (address - variable > size of variable - size of access) s_ttracedata(2 * index + isWrite); else access;
//
// And LLVM merges, widens, hoists and drops accesses, which would raise false alarms and hide true ones. So those that
// the checkers watch become volatile.
//
// Atomic loads and stores, which have the instructions of plain ones, become exchanges. A barrier whose flags lack a
// fence follows an s_setprio of 1 for the global fence plus 2 for the local one.
#include "codegen/amdgpu/access_guards.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "codegen/inspection.h"
#include "frontend/address_spaces.h"

namespace moorea {
namespace {

struct Access {
  llvm::Instruction* instruction;
  llvm::WeakTrackingVH pointer;  ///< This and the size may be loaded values, which their own guards replace.
  llvm::WeakTrackingVH bytes;
  bool isWrite;
};

void addAccesses(llvm::Instruction& instruction, std::vector<Access>& accesses) {
  const auto add = [&](llvm::Value* pointer, llvm::Type* type, bool isWrite) {
    const uint64_t bytes = instruction.getDataLayout().getTypeStoreSize(type);
    accesses.push_back({&instruction, pointer, llvm::IRBuilder<>(&instruction).getInt64(bytes), isWrite});
  };
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    add(load->getPointerOperand(), load->getType(), false);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    add(store->getPointerOperand(), store->getAccessType(), true);
  } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
    add(instruction.getOperand(0), instruction.getAccessType(), true);
  } else if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
    accesses.push_back({block, block->getRawDest(), block->getLength(), true});
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(block))
      accesses.push_back({copy, copy->getRawSource(), copy->getLength(), false});
  }
}

// Null if it may be one of several.
llvm::Value* objectOf(const llvm::Value* pointer) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(pointer, objects, nullptr, /*MaxLookup=*/0);
  return objects.size() == 1 ? const_cast<llvm::Value*>(objects.front()) : nullptr;
}

// All but the work-item's own memory, the program's tables and the kernel's arguments themselves.
bool isWatched(const Access& access, const llvm::Value* object) {
  const unsigned space = access.pointer->getType()->getPointerAddressSpace();
  if (space == space::kConstant) {
    const auto* argument = llvm::dyn_cast_or_null<llvm::Argument>(object);
    return argument && !argument->hasByRefAttr();
  }
  return space != access.instruction->getDataLayout().getAllocaAddrSpace();
}

void makeVolatile(llvm::Instruction& access) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) load->setVolatile(true);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) store->setVolatile(true);
  if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&access))
    block->setVolatile(llvm::ConstantInt::getTrue(access.getContext()));
}

void replaceAtomicByExchange(llvm::Instruction& access) {
  constexpr auto kRelaxed = llvm::AtomicOrdering::Monotonic;  // The builtins order atomics with fences.
  llvm::IRBuilder<> builder(&access);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    builder
        .CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, store->getPointerOperand(), store->getValueOperand(),
                         store->getAlign(), kRelaxed)
        ->setVolatile(true);
  } else {
    auto& load = llvm::cast<llvm::LoadInst>(access);
    llvm::Value* zero = llvm::Constant::getNullValue(load.getType());
    load.replaceAllUsesWith(builder.CreateExtractValue(
        builder.CreateAtomicCmpXchg(load.getPointerOperand(), zero, zero, load.getAlign(), kRelaxed, kRelaxed), 0));
  }
  access.eraseFromParent();
}

void markMissingFences(llvm::CallInst& barrier) {
  constexpr uint64_t kLocalFence = 1;
  constexpr uint64_t kGlobalFence = 2;
  const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(barrier.getArgOperand(0));
  const uint64_t lacking = flags ? ~flags->getZExtValue() : 0;
  const uint16_t mark = (lacking & kGlobalFence ? 1 : 0) + (lacking & kLocalFence ? 2 : 0);
  llvm::IRBuilder<> builder(&barrier);
  if (mark != 0) builder.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_setprio, {builder.getInt16(mark)});
}

// Runs `access` only if `outside` is false, and otherwise reports `code`. A load that is skipped gives zero.
void reportInstead(llvm::Instruction& access, llvm::Value* outside, uint32_t code) {
  llvm::Instruction* report = nullptr;
  llvm::Instruction* proceed = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(outside, access.getIterator(), &report, &proceed);
  llvm::IRBuilder<> builder(report);
  builder.SetCurrentDebugLocation(access.getDebugLoc());
  builder.CreateIntrinsic(llvm::Intrinsic::amdgcn_s_ttracedata, {builder.getInt32(code)})->setCannotMerge();
  if (!access.getType()->isVoidTy()) {
    auto* result = llvm::PHINode::Create(access.getType(), 2, "", access.getIterator());
    access.replaceAllUsesWith(result);
    result->addIncoming(llvm::Constant::getNullValue(access.getType()), report->getParent());
    result->addIncoming(&access, proceed->getParent());
  }
  access.moveBefore(proceed->getIterator());
}

class Guards {
 public:
  Guards(const llvm::DataLayout& layout, std::vector<GuardedVariable>& variables)
      : layout_(layout), variables_(variables) {}

  void guard(const Access& access, llvm::Value& object) {
    const std::optional<uint64_t> size = sizeOfVariable(object, layout_);
    if (!size || isPlainlyInside(access, object, *size)) return;
    llvm::IRBuilder<> builder(access.instruction);
    llvm::Type* pointerType = access.pointer->getType();
    const auto addressOf = [&](llvm::Value* pointer) {
      return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(pointer, pointerType),
                                    layout_.getIntPtrType(pointerType));
    };
    llvm::Value* offset =
        builder.CreateZExt(builder.CreateSub(addressOf(access.pointer), addressOf(&object)), builder.getInt64Ty());
    llvm::Value* end = builder.CreateAdd(offset, builder.CreateZExt(access.bytes, builder.getInt64Ty()));
    llvm::Value* outside = builder.CreateOr(builder.CreateICmpUGT(offset, builder.getInt64(*size)),
                                            builder.CreateICmpUGT(end, builder.getInt64(*size)));
    reportInstead(*access.instruction, outside, 2 * indexOf(object, *size) + access.isWrite);
  }

 private:
  bool isPlainlyInside(const Access& access, const llvm::Value& object, uint64_t size) const {
    int64_t offset = 0;
    const auto* bytes = llvm::dyn_cast<llvm::ConstantInt>(&*access.bytes);
    return bytes && llvm::GetPointerBaseWithConstantOffset(access.pointer, offset, layout_) == &object &&
           fitsWithin(offset, bytes->getZExtValue(), size);
  }

  uint32_t indexOf(const llvm::Value& object, uint64_t size) {
    using enum GuardedVariable::Space;
    const auto [entry, isNew] = indices_.try_emplace(&object, variables_.size());
    const bool isLocal = object.getType()->getPointerAddressSpace() == space::kLocal;
    if (isNew)
      variables_.push_back({nameOfVariable(object), size,
                            llvm::isa<llvm::AllocaInst>(object) ? Private
                            : isLocal                           ? Local
                                                                : Constant});
    return entry->second;
  }

  const llvm::DataLayout& layout_;
  std::vector<GuardedVariable>& variables_;
  llvm::DenseMap<const llvm::Value*, uint32_t> indices_;
};

}  // namespace

void markBarriers(llvm::Module& module) {
  constexpr llvm::StringLiteral kGroupSizes = "amdgpu-flat-work-group-size";
  for (llvm::Function& function : module) {
    // LLVM drops the barriers of a group that is a single wave.
    unsigned largest = 0;
    if (!function.getFnAttribute(kGroupSizes).getValueAsString().split(',').second.getAsInteger(10, largest))
      function.addFnAttr(kGroupSizes, "1," + std::to_string(std::max(largest, 256U)));

    if (function.getName() != "_Z7barrierj" && !function.getName().starts_with("_Z18work_group_barrierj")) continue;
    for (llvm::User* user : function.users())
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(user)) markMissingFences(*call);
  }
}

void guardAccesses(llvm::Module& module, ProgramInfo& info) {
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function)))
      if (instruction.isAtomic() && llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
          instruction.getAccessType()->isIntegerTy())
        replaceAtomicByExchange(instruction);

  std::vector<llvm::Constant*> globals;
  for (llvm::GlobalVariable& variable : module.globals()) globals.push_back(&variable);
  llvm::convertUsersOfConstantsToInstructions(globals);

  std::vector<Access> accesses;
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      // An address that is promised to be in bounds could not be tested.
      if (llvm::isa<llvm::GetElementPtrInst>(instruction)) instruction.dropPoisonGeneratingFlags();
      addAccesses(instruction, accesses);
    }

  Guards guards(module.getDataLayout(), info.guardedVariables);
  for (const Access& access : accesses) {
    llvm::Value* object = objectOf(access.pointer);
    if (isWatched(access, object)) makeVolatile(*access.instruction);
    if (object) guards.guard(access, *object);
  }
}

}  // namespace moorea
