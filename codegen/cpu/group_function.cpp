// With barriers, a group goes round its gangs until all have ended; each round takes every gang to its next barrier.
// After a round in which some have yielded, only those run.
// Without barriers, and with no local memory, the groups are the inner loop, so that memory is walked in long rows.
#include "codegen/cpu/group_function.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "codegen/cpu/control_flow.h"
#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "device/abi/cpu_abi.h"
#include "device/abi/kernel_abi.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

enum GroupParameter : uint8_t { kGroupKernarg, kFirstGroup, kGroupCount, kGroupLocal, kWorkspace };

// A group runs on one thread, and an application's pointers may have any alignment.
void relaxMemoryAccesses(Function& function) {
  for (Instruction& instruction : make_early_inc_range(instructions(function))) {
    // These were stated of one item alone.
    for (const unsigned kind : {LLVMContext::MD_alias_scope, LLVMContext::MD_noalias, LLVMContext::MD_tbaa})
      instruction.setMetadata(kind, nullptr);
    if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
      if (instruction.getOperand(0)->getType()->getPointerAddressSpace() != kLocalSpace &&
          getAtomicSyncScopeID(&instruction) != SyncScope::SingleThread)
        continue;
      if (auto* update = dyn_cast<AtomicRMWInst>(&instruction))
        lowerAtomicRMWInst(update);
      else
        lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&instruction));
    } else if (isa<LoadInst, StoreInst>(instruction) && !instruction.isAtomic()) {
      setLoadStoreAlignment(&instruction, Align(1));
    } else if (auto* block = dyn_cast<MemIntrinsic>(&instruction)) {
      block->setDestAlignment(Align(1));
      if (auto* copy = dyn_cast<MemTransferInst>(block)) copy->setSourceAlignment(Align(1));
    }
  }
}

class GroupLoops {
 public:
  GroupLoops(Function& gang, const GroupPlan& plan, const KernelInfo& info, const Specialization& known)
      : ir_(gang.getContext()), gang_(&gang), plan_(plan), info_(info), known_(known), arguments_(kItemParameters) {}

  GroupFunction build() {
    relaxMemoryAccesses(*gang_);
    const bool mayContend = any_of(
        instructions(*gang_), [](const Instruction& access) { return isa<AtomicRMWInst, AtomicCmpXchgInst>(access); });
    const uint64_t frameBytes = alignUp(plan_.frameBytes, kCpuMemoryAlignment);
    if (plan_.hasBarriers) {
      const Resumable cut = cutAtBarriers(*gang_);
      gang_ = cut.function;
      regionOffset_ = frameBytes + alignUp(cut.contextBytes, sizeof(uint32_t));
      contextOffset_ = frameBytes;
      gangBytes_ = alignUp(regionOffset_ + sizeof(uint32_t), plan_.frameBytes ? kCpuMemoryAlignment : 64);
    }
    begin();
    for (const Tally& tally : plan_.tallies) clearTally(ir_, tally, arguments_[kTallies]);
    plan_.independent ? runRowsAcrossGroups() : runGroupByGroup();
    for (const Tally& tally : plan_.tallies) mergeTally(ir_, tally, arguments_[kTallies], arguments_[kKernarg]);
    ir_.CreateRetVoid();

    InlineFunctionInfo inlined;
    InlineFunction(*call_, inlined, false, nullptr, false);
    gang_->eraseFromParent();
    return {function_, talliesBytes() + (plan_.hasBarriers ? 0 : frameBytes), gangBytes_, mayContend};
  }

 private:
  uint64_t talliesBytes() const {
    return plan_.tallies.empty() ? 0 : plan_.tallies.back().offset + plan_.tallies.back().bytes;
  }

  void begin() {
    Type* parameters[] = {ir_.getPtrTy(kConstantSpace), ir_.getPtrTy(), ir_.getInt32Ty(), ir_.getPtrTy(kLocalSpace),
                          ir_.getPtrTy()};
    function_ = Function::Create(FunctionType::get(ir_.getVoidTy(), parameters, false), Function::InternalLinkage,
                                 info_.name + ".run", gang_->getParent());
    function_->addFnAttrs(AttrBuilder(ir_.getContext(), gang_->getAttributes().getFnAttrs()));
    // Otherwise LLVM spills vectors wherever the caller's stack happens to lie, which may be across cache lines.
    function_->addFnAttr(Attribute::getWithStackAlignment(ir_.getContext(), Align(kLineBytes)));
    function_->addDereferenceableParamAttr(kGroupKernarg, info_.kernargSize);
    ir_.SetInsertPoint(BasicBlock::Create(ir_.getContext(), "", function_));
    nextGang_ = ir_.CreateAlloca(ir_.getPtrTy());
    anyWaiting_ = ir_.CreateAlloca(ir_.getInt1Ty());
    anyYielded_ = ir_.CreateAlloca(ir_.getInt1Ty());

    arguments_[kKernarg] = function_->getArg(kGroupKernarg);
    arguments_[kLocalMemory] = function_->getArg(kGroupLocal);
    arguments_[kTallies] = ir_.CreateAddrSpaceCast(function_->getArg(kWorkspace), ir_.getPtrTy(kGlobalSpace));
    arguments_[kPrivateFrame] = firstGang_ =
        ir_.CreatePtrAdd(function_->getArg(kWorkspace), ir_.getInt64(talliesBytes()));
    arguments_[kSlot] = ir_.getInt32(0);
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
      Value* place = ir_.CreateConstGEP1_32(ir_.getInt32Ty(), function_->getArg(kFirstGroup), dimension);
      enterGroup(dimension, ir_.CreateLoad(ir_.getInt32Ty(), place));
    }
    firstGroup_ = arguments_[kGroupId];
  }

  Value* hidden(size_t offset, unsigned bits, unsigned dimension) {
    const size_t place = *info_.hiddenOffset + offset + dimension * bits / 8;
    LoadInst* load = ir_.CreateLoad(ir_.getIntNTy(bits), ir_.CreatePtrAdd(arguments_[kKernarg], ir_.getInt64(place)));
    load->setMetadata(LLVMContext::MD_invariant_load, MDNode::get(ir_.getContext(), {}));
    return bits < 32 ? ir_.CreateZExt(load, ir_.getInt32Ty()) : load;
  }

  void enterGroup(unsigned dimension, Value* id) {
    Value* enqueued = ir_.getInt32(known_.groupSize[dimension]);
    Value* size = enqueued;
    if (!known_.groupSize[0]) {
      size = enqueued = hidden(offsetof(HiddenArguments, groupSize), 16, dimension);
      if (!info_.needsUniformGroups)
        size = ir_.CreateSelect(ir_.CreateICmpULT(id, hidden(offsetof(HiddenArguments, fullGroups), 32, dimension)),
                                enqueued, hidden(offsetof(HiddenArguments, remainder), 16, dimension));
    }
    arguments_[kGroupId + dimension] = id;
    arguments_[kGroupSize + dimension] = size;

    Type* idType = gang_->getArg(kGlobalId)->getType();
    origin_[dimension] = ir_.CreateMul(ir_.CreateZExt(id, idType), ir_.CreateZExt(enqueued, idType));
    if (known_.zeroGlobalOffset) return;
    Value* offset = ir_.CreateTrunc(hidden(offsetof(HiddenArguments, globalOffset), 64, dimension), idType);
    origin_[dimension] = ir_.CreateAdd(origin_[dimension], offset);
  }

  void forEachGroup(function_ref<void()> body) {
    countUpTo(ir_, function_->getArg(kGroupCount), 1, [&](Value* index) {
      enterGroup(0, ir_.CreateAdd(firstGroup_, index));
      body();
    });
  }

  void forEachGangAlong(unsigned dimension, function_ref<void()> body) {
    const unsigned steps[] = {plan_.gang.width(), plan_.gang.rows, 1};
    Value* extent = arguments_[kGroupSize + dimension];
    if (plan_.flat)
      extent = dimension ? ir_.getInt32(1)
                         : ir_.CreateMul(ir_.CreateMul(extent, arguments_[kGroupSize + 1]), arguments_[kGroupSize + 2]);
    countUpTo(ir_, extent, steps[dimension], [&](Value* id) {
      arguments_[kLocalId + dimension] = id;
      arguments_[kGlobalId + dimension] =
          ir_.CreateAdd(origin_[dimension], ir_.CreateZExt(id, origin_[dimension]->getType()));
      body();
    });
  }

  void forEachRow(function_ref<void()> body) {
    forEachGangAlong(2, [&] { forEachGangAlong(1, body); });
  }

  void runGang() { call_ = ir_.CreateCall(gang_, arguments_); }

  // Only the last of them can be partial.
  void mergeGroups() {
    Value* origin = origin_[0];
    Value* allButLast = ir_.CreateSub(function_->getArg(kGroupCount), ir_.getInt32(1));
    Value* beforeLast = ir_.CreateMul(arguments_[kGroupSize], allButLast);
    enterGroup(0, ir_.CreateAdd(firstGroup_, allButLast));
    arguments_[kGroupSize] = ir_.CreateAdd(beforeLast, arguments_[kGroupSize]);
    arguments_[kGroupId] = firstGroup_;
    origin_[0] = origin;
  }

  void runRowsAcrossGroups() {
    const auto runRow = [&] { forEachGangAlong(0, [&] { runGang(); }); };
    if (plan_.merged) mergeGroups();
    forEachRow([&] { plan_.merged ? runRow() : forEachGroup(runRow); });
  }

  void runGroupByGroup() {
    const auto forEachGang = [&](function_ref<void()> body) { forEachRow([&] { forEachGangAlong(0, body); }); };
    forEachGroup([&] {
      if (!plan_.hasBarriers) return forEachGang([&] { runGang(); });
      ir_.CreateStore(ir_.getFalse(), anyYielded_);
      repeat(ir_, ir_.getTrue(), [&](Value* isFirstRound) {
        Value* barrierHolds = plan_.yields ? cast<Value>(ir_.CreateLoad(ir_.getInt1Ty(), anyYielded_)) : ir_.getFalse();
        ir_.CreateStore(firstGang_, nextGang_);
        ir_.CreateStore(barrierHolds, anyWaiting_);
        ir_.CreateStore(ir_.getFalse(), anyYielded_);
        forEachGang([&] { resumeGang(isFirstRound, barrierHolds); });
        return std::pair<Value*, Value*>(ir_.CreateLoad(ir_.getInt1Ty(), anyWaiting_), ir_.getFalse());
      });
    });
  }

  Value* isAfterYield(Value* region) { return ir_.CreateIsNotNull(ir_.CreateAnd(region, kAfterYield)); }

  void raiseIf(Value* flag, Value* condition) {
    ir_.CreateStore(ir_.CreateOr(ir_.CreateLoad(ir_.getInt1Ty(), flag), condition), flag);
  }

  void resumeGang(Value* isFirstRound, Value* barrierHolds) {
    Value* memory = ir_.CreateLoad(ir_.getPtrTy(), nextGang_);
    ir_.CreateStore(ir_.CreatePtrAdd(memory, ir_.getInt64(gangBytes_)), nextGang_);
    Value* regionPlace = ir_.CreatePtrAdd(memory, ir_.getInt64(regionOffset_));
    Value* region =
        ir_.CreateSelect(isFirstRound, ir_.getInt32(kFirstRegion), ir_.CreateLoad(ir_.getInt32Ty(), regionPlace));
    Value* runs = ir_.CreateICmpNE(region, ir_.getInt32(kNoRegion));
    if (plan_.yields) runs = ir_.CreateSelect(barrierHolds, isAfterYield(region), runs);
    onlyIf(ir_, runs, [&] {
      arguments_[kPrivateFrame] = memory;
      arguments_.append({ir_.CreatePtrAdd(memory, ir_.getInt64(contextOffset_)), region});
      runGang();
      ir_.CreateStore(call_, regionPlace);
      raiseIf(anyWaiting_, ir_.CreateICmpNE(call_, ir_.getInt32(kNoRegion)));
      if (plan_.yields) raiseIf(anyYielded_, isAfterYield(call_));
    });
  }

  IRBuilder<> ir_;
  Function* gang_;
  const GroupPlan& plan_;
  const KernelInfo& info_;
  const Specialization& known_;
  Function* function_ = nullptr;
  SmallVector<Value*> arguments_;
  std::array<Value*, 3> origin_{};  // The global id of the group's first item.
  Value* firstGroup_ = nullptr;
  CallInst* call_ = nullptr;

  // A gang's own memory holds its private arrays, its context and the region that it is in.
  uint64_t contextOffset_ = 0;
  uint64_t regionOffset_ = 0;
  uint64_t gangBytes_ = 0;
  Value* firstGang_ = nullptr;
  Value* nextGang_ = nullptr;
  Value* anyWaiting_ = nullptr;
  Value* anyYielded_ = nullptr;
};

}  // namespace

GroupFunction makeGroupFunction(Function& gang, const GroupPlan& plan, const KernelInfo& info,
                                const Specialization& known) {
  return GroupLoops(gang, plan, info, known).build();
}

}  // namespace moorea::cpu
