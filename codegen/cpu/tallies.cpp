#include "codegen/cpu/tallies.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include <map>

#include "codegen/cpu/control_flow.h"
#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/atomic_algebra.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "device/abi/cpu_abi.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Returns false on meeting any other use.
bool collectUpdates(Value& pointer, SmallVector<AtomicRMWInst*>& updates) {
  return all_of(pointer.users(), [&](User* user) {
    auto* update = dyn_cast<AtomicRMWInst>(user);
    if (!update) return isa<GetElementPtrInst>(user) && collectUpdates(*user, updates);
    updates.push_back(update);
    const AtomicRMWInst& first = *updates.front();
    return update->use_empty() && update->getType()->isIntegerTy() && update->getType() == first.getType() &&
           accumulating(update->getOperation()) == accumulating(first.getOperation()) &&
           neutralOperand(update->getOperation(), update->getType()->getIntegerBitWidth());
  });
}

Constant* neutralLine(const Tally& tally) {
  const unsigned bits = tally.type->getBitWidth();
  return ConstantInt::get(FixedVectorType::get(tally.type, 8 * kLineBytes / bits),
                          *neutralOperand(tally.operation, bits));
}

}  // namespace

std::vector<Tally> redirectTallies(Function& item, const KernelInfo& info, const Specialization& known) {
  std::vector<Tally> tallies;
  if (!known.distinctBuffers) return tallies;
  std::map<const ArgumentInfo*, SmallVector<Instruction*, 1>> loads;
  for (Instruction& instruction : instructions(item))
    if (const ArgumentInfo* argument = argumentLoadedBy(&instruction, info)) loads[argument].push_back(&instruction);

  for (const auto [argument, sizeClass] : zip(info.arguments, known.arguments)) {
    const auto& pointers = loads[&argument];
    SmallVector<AtomicRMWInst*> updates;
    if (argument.kind != ArgumentInfo::Kind::Buffer || sizeClass.empty() || sizeClass[0] == kCpuExceedsCaches ||
        pointers.size() != 1 || pointers[0]->getType() != item.getArg(kTallies)->getType() ||
        !collectUpdates(*pointers[0], updates) || updates.empty())
      continue;
    const uint64_t offset = tallies.empty() ? 0 : tallies.back().offset + tallies.back().bytes;
    tallies.push_back({argument.offset, offset, uint64_t{1} << static_cast<unsigned>(sizeClass[0]),
                       accumulating(updates[0]->getOperation()), cast<IntegerType>(updates[0]->getType())});
    IRBuilder<> ir(pointers[0]);
    pointers[0]->replaceAllUsesWith(ir.CreatePtrAdd(item.getArg(kTallies), ir.getInt64(offset)));
    for (AtomicRMWInst* update : updates) update->setSyncScopeID(SyncScope::SingleThread);
  }
  return tallies;
}

void clearTally(IRBuilderBase& ir, const Tally& tally, Value* copies) {
  Value* copy = ir.CreatePtrAdd(copies, ir.getInt64(tally.offset));
  countUpTo(ir, ir.getInt32(tally.bytes), kLineBytes,
            [&](Value* line) { ir.CreateStore(neutralLine(tally), ir.CreatePtrAdd(copy, line)); });
}

// The copy is rounded up in size. Only what changed is merged, so nothing outside the buffer is touched.
void mergeTally(IRBuilderBase& ir, const Tally& tally, Value* copies, Value* kernarg) {
  Value* copy = ir.CreatePtrAdd(copies, ir.getInt64(tally.offset));
  Value* buffer = ir.CreateLoad(ir.getPtrTy(kGlobalSpace), ir.CreatePtrAdd(kernarg, ir.getInt64(tally.argumentOffset)));
  Constant* neutral = neutralLine(tally);
  countUpTo(ir, ir.getInt32(tally.bytes), kLineBytes, [&](Value* line) {
    Value* changes = ir.CreateICmpNE(ir.CreateLoad(neutral->getType(), ir.CreatePtrAdd(copy, line)), neutral);
    onlyIf(ir, ir.CreateOrReduce(changes), [&] {
      countUpTo(ir, ir.getInt32(kLineBytes), tally.type->getBitWidth() / 8, [&](Value* within) {
        Value* offset = ir.CreateAdd(line, within);
        Value* value = ir.CreateLoad(tally.type, ir.CreatePtrAdd(copy, offset));
        Value* place = ir.CreatePtrAdd(buffer, offset);
        const auto update = [&] { ir.CreateAtomicRMW(tally.operation, place, value, {}, AtomicOrdering::Monotonic); };
        onlyIf(ir, ir.CreateICmpNE(value, neutral->getSplatValue()), [&] {
          if (tally.operation == AtomicRMWInst::Add || tally.operation == AtomicRMWInst::Xor) return update();
          // A maximum or the like seldom changes anything, and cores can share a line that they only read.
          Value* old = ir.CreateLoad(tally.type, place);
          onlyIf(ir, ir.CreateICmpNE(buildAtomicRMWValue(tally.operation, ir, old, value), old), update);
        });
      });
    });
  });
}

}  // namespace moorea::cpu
