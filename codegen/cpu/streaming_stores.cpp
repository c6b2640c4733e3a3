#include "codegen/cpu/streaming_stores.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "device/abi/cpu_abi.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr uint64_t kLeastAlignment = 16;

bool isMaskedStore(const Instruction& instruction) {
  const auto* call = dyn_cast<IntrinsicInst>(&instruction);
  return call && call->getIntrinsicID() == Intrinsic::masked_store;
}

// Makes `store` the way that is taken unless the address is a multiple of `pieceBytes` and every lane is active.
void streamIfAligned(Instruction& store, uint64_t pieceBytes) {
  Value* value = store.getOperand(0);
  Value* pointer = store.getOperand(1);
  IRBuilder<> ir(&store);
  Value* suits = ir.CreateIsNull(ir.CreateAnd(ir.CreatePtrToInt(pointer, ir.getInt64Ty()), pieceBytes - 1));
  if (isMaskedStore(store)) suits = ir.CreateAnd(suits, ir.CreateAndReduce(store.getOperand(2)));
  Instruction* streaming = nullptr;
  Instruction* ordinary = nullptr;
  SplitBlockAndInsertIfThenElse(ir.CreateFreeze(suits), store.getIterator(), &streaming, &ordinary);
  store.moveBefore(ordinary->getIterator());

  ir.SetInsertPoint(streaming);
  const unsigned pieceLanes = 8 * pieceBytes / value->getType()->getScalarSizeInBits();
  const unsigned lanes = cast<FixedVectorType>(value->getType())->getNumElements();
  for (unsigned piece = 0; piece < lanes / pieceLanes; ++piece)
    ir.CreateAlignedStore(ir.CreateShuffleVector(value, createSequentialMask(piece * pieceLanes, pieceLanes, 0)),
                          ir.CreatePtrAdd(pointer, ir.getInt64(piece * pieceBytes)), Align(pieceBytes))
        ->setMetadata(LLVMContext::MD_nontemporal,
                      MDNode::get(ir.getContext(), ConstantAsMetadata::get(ir.getInt32(1))));
}

}  // namespace

StreamedBuffers::StreamedBuffers(const Function& item, const KernelInfo& info, const Specialization& known)
    : info_(info) {
  for (const Instruction& access : instructions(item)) {
    if (access.isAtomic() || access.isVolatile()) {
      arguments_.clear();
      return;
    }
    const ArgumentInfo* argument = isa<StoreInst>(access) ? argumentBehind(access.getOperand(1)) : nullptr;
    if (argument && known.arguments.at(argument - info.arguments.data()) == Bytes{kCpuExceedsCaches})
      arguments_.insert(argument);
  }
  for (const Instruction& access : instructions(item))
    if (isa<LoadInst>(access)) arguments_.erase(argumentBehind(access.getOperand(0)));
}

const ArgumentInfo* StreamedBuffers::argumentBehind(const Value* pointer) const {
  return argumentLoadedBy(getUnderlyingObject(pointer, 0), info_);
}

bool StreamedBuffers::holds(const Value* pointer) const { return arguments_.contains(argumentBehind(pointer)); }

void StreamedBuffers::bypassCaches(Function& group) const {
  SmallVector<Instruction*> stores;
  for (Instruction& instruction : instructions(group)) {
    if (isa<ReturnInst>(instruction)) IRBuilder<>(&instruction).CreateIntrinsic(Intrinsic::x86_sse_sfence, {});
    if ((isa<StoreInst>(instruction) || isMaskedStore(instruction)) && holds(instruction.getOperand(1)))
      stores.push_back(&instruction);
  }
  for (Instruction* store : stores) {
    const Type* type = store->getOperand(0)->getType();
    const uint64_t bytes = type->getPrimitiveSizeInBits() / 8;
    if (!type->isVectorTy() || bytes < kLeastAlignment || !isPowerOf2_64(bytes)) continue;
    streamIfAligned(*store, std::min<uint64_t>(bytes, kLineBytes));
    if (bytes > kLeastAlignment) streamIfAligned(*store, kLeastAlignment);
  }
}

}  // namespace moorea::cpu
