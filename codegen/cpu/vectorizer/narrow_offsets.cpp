// Kernels index with int, uint and size_t mixed, and `a[(long)(i + 1)]` is contiguous only if `i + 1` never wraps.
// But an offset into a small object is decided by its low 32 bits, whatever arithmetic made it, and modulo 2^32 every
// sum and product is exact:
//
//     a + 4 * (zext(row) * n + sext(i + 1))   becomes   a + offset(4 * (row * trunc(n) + i)) + 4
//
// So steps survive, gathers get 32-bit indices, and neighbouring accesses share a base.
#include "codegen/cpu/vectorizer/narrow_offsets.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/IR/PatternMatch.h>

#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/pointer_offsets.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace moorea::cpu {
namespace {

constexpr unsigned kDeepest = 12;

// A 32-bit number as `variable + constant`. A null variable is 0.
struct Sum {
  Value* variable = nullptr;
  uint32_t constant = 0;
};

class Narrower {
 public:
  explicit Narrower(Function& function) : function_(function), ir_(function.getContext()) {}

  void rewrite(Use& pointer, Instruction* position) {
    SmallVector<GEPOperator*> chain;
    Value* root = pointer;
    for (; isa<GEPOperator>(root); root = chain.back()->getPointerOperand()) chain.push_back(cast<GEPOperator>(root));

    if (isa<ConstantData>(root)) return;  // An integer in disguise, and no object.

    Sum offset;
    for (const GEPOperator* step : reverse(chain)) {
      SmallMapVector<Value*, APInt, 4> scales;
      APInt constant(64, 0);
      if (!step->collectOffset(function_.getDataLayout(), 64, scales, constant)) return;
      offset.constant += constant.getZExtValue();
      for (const auto& [index, scale] : scales) {
        if (index->getType()->getIntegerBitWidth() < 32) return;
        const Sum term = low(index, 0);
        ir_.SetInsertPoint(position);
        offset = add(offset, times(term, scale.getZExtValue()));
      }
    }
    if (!offset.variable) return;
    ir_.SetInsertPoint(position);
    if (std::abs(int64_t{static_cast<int32_t>(offset.constant)}) > kOffsetSlack / 4) offset = {whole(offset)};
    Value* address = ir_.CreatePtrAdd(root, createMarker(ir_, kOffset, ir_.getInt64Ty(), offset.variable));
    pointer =
        offset.constant ? ir_.CreatePtrAdd(address, ir_.getInt64(static_cast<int32_t>(offset.constant))) : address;
  }

 private:
  Sum add(Sum a, Sum b) {
    Value* variable = a.variable && b.variable ? ir_.CreateAdd(a.variable, b.variable)
                      : a.variable             ? a.variable
                                               : b.variable;
    return {variable, a.constant + b.constant};
  }

  Sum times(Sum sum, uint32_t factor) {
    if (sum.variable && factor != 1) sum.variable = ir_.CreateMul(sum.variable, ir_.getInt32(factor));
    return {sum.variable, sum.constant * factor};
  }

  Value* whole(Sum sum) {
    if (!sum.variable) return ir_.getInt32(sum.constant);
    return sum.constant ? ir_.CreateAdd(sum.variable, ir_.getInt32(sum.constant)) : sum.variable;
  }

  // New instructions go where the old ones are, and so stay outside the same loops.
  void moveTo(Value* value) {
    auto* instruction = dyn_cast<Instruction>(value);
    ir_.SetInsertPoint(instruction ? *instruction->getInsertionPointAfterDef()
                                   : function_.getEntryBlock().getFirstInsertionPt());
  }

  Sum low(Value* value, unsigned depth) {
    if (const auto* constant = dyn_cast<ConstantInt>(value))
      return {nullptr, static_cast<uint32_t>(constant->getValue().trunc(32).getZExtValue())};
    if (const auto found = known_.find(value); found != known_.end()) return found->second;
    std::optional<Sum> sum = depth < kDeepest ? lookThrough(value, depth + 1) : std::nullopt;
    if (!sum) {
      moveTo(value);
      sum = Sum{ir_.CreateTrunc(value, ir_.getInt32Ty())};
    }
    return known_[value] = *sum;
  }

  std::optional<Sum> lookThrough(Value* value, unsigned depth) {
    Value* a = nullptr;
    Value* b = nullptr;
    uint64_t count = 0;
    const auto scaled = [&](uint32_t factor) {
      const Sum sum = low(a, depth);
      moveTo(value);
      return times(sum, factor);
    };
    const auto combined = [&](auto combine) -> Sum {
      const Sum left = low(a, depth);
      const Sum right = low(b, depth);
      moveTo(value);
      return combine(left, right);
    };
    const bool isWide = value->getType()->isIntegerTy(64);

    if (match(value, m_CombineOr(m_ZExtOrSExt(m_Value(a)), m_Trunc(m_Value(a))))) {
      if (a->getType()->getIntegerBitWidth() >= 32) return low(a, depth);
      moveTo(value);
      return Sum{ir_.CreateIntCast(a, ir_.getInt32Ty(), isa<SExtInst>(value))};
    }
    if (isCallTo(value, kOffset)) return low(cast<CallInst>(value)->getArgOperand(0), depth);
    if (match(value, m_AddLike(m_Value(a), m_Value(b)))) return combined([&](Sum x, Sum y) { return add(x, y); });
    if (match(value, m_Sub(m_Value(a), m_Value(b))))
      return combined([&](Sum x, Sum y) { return add(x, times(y, -1U)); });
    if (match(value, m_Mul(m_Value(a), m_ConstantInt(count)))) return scaled(count);
    if (match(value, m_Shl(m_Value(a), m_ConstantInt(count))) && count < 32) return scaled(1U << count);
    if (!isWide) return std::nullopt;

    // The forms that instcombine gives to an extension of a truncation.
    if (match(value, m_Shr(m_Value(b), m_ConstantInt(count))) && count <= 32 && count > 0) {
      const std::optional<Sum> high = highHalf(b, depth);
      if (high) moveTo(value);
      return high ? std::optional(times(*high, 1U << (32 - count))) : std::nullopt;
    }
    if (match(value, m_And(m_Value(a), m_ConstantInt(count))) && static_cast<uint32_t>(count) == ~0U)
      return low(a, depth);
    if (match(value, m_CombineOr(m_Mul(m_Value(a), m_Value(b)), m_BitwiseLogic(m_Value(a), m_Value(b))))) {
      const auto opcode = cast<BinaryOperator>(value)->getOpcode();
      return combined([&](Sum x, Sum y) { return Sum{ir_.CreateBinOp(opcode, whole(x), whole(y))}; });
    }
    if (auto* phi = dyn_cast<PHINode>(value)) return narrowPhi(*phi, depth);
    return std::nullopt;
  }

  // Of a 64-bit value whose low half is known to be zero.
  std::optional<Sum> highHalf(Value* value, unsigned depth) {
    Value* source = nullptr;
    uint64_t constant = 0;
    if (match(value, m_Add(m_Value(source), m_ConstantInt(constant))) && static_cast<uint32_t>(constant) == 0) {
      std::optional<Sum> sum = highHalf(source, depth);
      if (sum) sum->constant += constant >> 32;
      return sum;
    }
    if (match(value, m_Shl(m_Value(source), m_ConstantInt(constant))) && constant >= 32 && constant < 64)
      constant = uint64_t{1} << constant;
    else if (!match(value, m_Mul(m_Value(source), m_ConstantInt(constant))) || static_cast<uint32_t>(constant) != 0)
      return std::nullopt;
    const Sum sum = low(source, depth);
    moveTo(value);
    return times(sum, constant >> 32);
  }

  Sum narrowPhi(PHINode& phi, unsigned depth) {
    PHINode* narrow = PHINode::Create(ir_.getInt32Ty(), phi.getNumIncomingValues(), "", phi.getIterator());
    known_[&phi] = {narrow};
    for (const auto [block, incoming] : zip(phi.blocks(), phi.incoming_values())) {
      const Sum sum = low(incoming, depth);
      ir_.SetInsertPoint(block->getTerminator());
      const int earlier = narrow->getBasicBlockIndex(block);
      narrow->addIncoming(earlier >= 0 ? narrow->getIncomingValue(earlier) : whole(sum), block);
    }
    return {narrow};
  }

  Function& function_;
  IRBuilder<> ir_;
  DenseMap<Value*, Sum> known_;
};

}  // namespace

void narrowOffsets(Function& function, bool largeBuffers) {
  if (!largeBuffers) carryOffsetsInsteadOfPointers(function);
  SmallVector<Use*> pointers;
  for (Instruction& instruction : instructions(function)) {
    if (!isa<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst, PHINode, SelectInst>(instruction)) continue;
    for (Use& use : instruction.operands()) {
      if (!isa<GetElementPtrInst>(use) || !use->getType()->isPointerTy()) continue;
      if (!largeBuffers || use->getType()->getPointerAddressSpace() == kLocalSpace) pointers.push_back(&use);
    }
  }
  Narrower narrower(function);
  DenseMap<Value*, Value*> rewritten;
  for (Use* pointer : pointers) {
    auto* address = cast<Instruction>(pointer->get());
    if (Value* done = rewritten.lookup(address)) {
      *pointer = done;
      continue;
    }
    narrower.rewrite(*pointer, address);
    rewritten[address] = *pointer;
  }
}

void lowerOffsets(Function& function) {
  for (Instruction& marker : make_early_inc_range(instructions(function))) {
    if (!isCallTo(&marker, kOffset)) continue;
    marker.replaceAllUsesWith(IRBuilder<>(&marker).CreateSExt(marker.getOperand(0), marker.getType()));
    marker.eraseFromParent();
  }
}

}  // namespace moorea::cpu
