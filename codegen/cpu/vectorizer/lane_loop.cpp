// The operands go to arrays on the stack, a loop over the set bits of the mask runs the scalar instruction, and the
// results are read back as vectors.
#include <llvm/Demangle/Demangle.h>

#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kLanesPerLoop = 64;

std::string describe(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return "the call to " + demangle(call->getCalledOperand()->getName()) + " runs lane by lane: it has no vector form";
  if (instruction.isAtomic() || instruction.isVolatile())
    return "an atomic or volatile access runs lane by lane: each must reach memory by itself";
  return std::string(instruction.getOpcodeName()) + " runs lane by lane: its type has no vector form";
}

class LaneLoop {
 public:
  LaneLoop(GangBuilder& builder, Instruction& instruction, ArrayRef<unsigned> vectors)
      : builder_(builder), ir_(builder.ir), instruction_(instruction), vectors_(vectors) {
    SmallVector<SmallVector<Array>> operands;
    for (Value* operand : instruction.operand_values()) operands.push_back(spill(operand));
    SmallVector<Array> results;
    forEachActiveLane([&](Value* lane) { results = runOne(operands, lane); });
    if (!results.empty()) collect(results);
  }

 private:
  struct Array {
    Value* memory;
    Type* type;
    Type* stored;  // Vectors of i1 and other odd integers are packed in memory, so those are widened first.
  };

  Array newArray(Type* type) {
    Type* stored = type;
    if (type->isIntegerTy()) stored = ir_.getIntNTy(std::max<unsigned>(8, PowerOf2Ceil(type->getIntegerBitWidth())));
    return {builder_.scratch(++arrays_, kLanesPerLoop * builder_.layout.getTypeAllocSize(stored)), type, stored};
  }

  Value* convert(Value* value, Type* type) {
    return type->isIntegerTy() ? ir_.CreateZExtOrTrunc(value, value->getType()->getWithNewType(type)) : value;
  }

  // Both take one element or a vector of them.
  void put(const Array& array, Value* lane, Value* value) {
    ir_.CreateAlignedStore(convert(value, array.stored), ir_.CreateGEP(array.stored, array.memory, lane), Align(1));
  }
  Value* get(const Array& array, Value* lane, Type* type) {
    return convert(ir_.CreateAlignedLoad(type, ir_.CreateGEP(array.stored, array.memory, lane), Align(1)), array.type);
  }

  SmallVector<Array> spill(Value* operand) {
    SmallVector<Array> arrays;
    if (builder_.shapes[operand].isUniform()) return arrays;
    for (const auto [position, index] : enumerate(vectors_)) {
      for (const auto [number, leaf] : enumerate(leavesOf(ir_, builder_.vector(operand, index), operand->getType()))) {
        if (position == 0) arrays.push_back(newArray(leaf->getType()->getScalarType()));
        put(arrays[number], ir_.getInt64(position * builder_.gang.lanes), leaf);
      }
    }
    return arrays;
  }

  void forEachActiveLane(function_ref<void(Value*)> body) {
    Value* active = ir_.getInt64(0);
    for (const auto [position, index] : enumerate(vectors_)) {
      Value* bits = builder_.bits(builder_.sharedMask(builder_.shapes[&instruction_], index));
      active =
          ir_.CreateOr(ir_.CreateShl(ir_.CreateZExt(bits, ir_.getInt64Ty()), position * builder_.gang.lanes), active);
    }
    BasicBlock* before = ir_.GetInsertBlock();
    BasicBlock* after = builder_.newBlock("lanes.done");
    BasicBlock* loop = builder_.newBlock("lane");
    ir_.CreateCondBr(ir_.CreateIsNotNull(active), loop, after);

    ir_.SetInsertPoint(loop);
    PHINode* left = ir_.CreatePHI(ir_.getInt64Ty(), 2);
    body(ir_.CreateBinaryIntrinsic(Intrinsic::cttz, left, ir_.getTrue()));
    Value* rest = ir_.CreateAnd(left, ir_.CreateSub(left, ir_.getInt64(1)));
    left->addIncoming(active, before);
    left->addIncoming(rest, loop);
    ir_.CreateCondBr(ir_.CreateIsNotNull(rest), loop, after);
    ir_.SetInsertPoint(after);
  }

  SmallVector<Array> runOne(ArrayRef<SmallVector<Array>> operands, Value* lane) {
    Instruction* copy = instruction_.clone();
    copy->dropUnknownNonDebugMetadata();
    for (auto [use, arrays] : zip(copy->operands(), operands)) {
      Parts leaves;
      for (const Array& array : arrays) leaves.push_back(get(array, lane, array.stored));
      use = arrays.empty() ? builder_.scalar(use) : assemble(ir_, use->getType(), leaves, use->getType());
    }
    ir_.Insert(copy);

    SmallVector<Array> results;
    if (instruction_.use_empty()) return results;
    for (Value* leaf : leavesOf(ir_, copy, copy->getType()))
      put(results.emplace_back(newArray(leaf->getType())), lane, leaf);
    return results;
  }

  void collect(ArrayRef<Array> results) {
    Type* type = instruction_.getType();
    for (const auto [position, index] : enumerate(vectors_)) {
      Parts leaves;
      for (const Array& array : results)
        leaves.push_back(get(array, ir_.getInt64(position * builder_.gang.lanes), builder_.wideType(array.stored)));
      builder_.define(&instruction_, index, assemble(ir_, builder_.wideType(type), leaves, type));
    }
  }

  GangBuilder& builder_;
  IRBuilder<>& ir_;
  Instruction& instruction_;
  ArrayRef<unsigned> vectors_;
  unsigned arrays_ = 0;
};

}  // namespace

void runLaneByLane(GangBuilder& builder, Instruction& instruction) {
  builder.options.remarks.insert(describe(instruction));
  const auto vectors = builder.distinctParts(builder.shapes[&instruction]);
  const size_t perLoop = kLanesPerLoop / builder.gang.lanes;
  for (size_t first = 0; first < vectors.size(); first += perLoop)
    const LaneLoop loop(builder, instruction, ArrayRef(vectors).drop_front(first).take_front(perLoop));
}

}  // namespace moorea::cpu
