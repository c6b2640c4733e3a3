// The operands go to arrays on the stack, a loop over the set bits of the mask runs the scalar instructions, and the
// results are read back as vectors. An operand that grows evenly from lane to lane is computed instead.
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Demangle/Demangle.h>

#include "codegen/cpu/control_flow.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/cpu/vectorizer/widen.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr unsigned kLanesPerLoop = 64;
// With all lanes active, a body of at most so many instructions is repeated, since the loop would cost as much again.
constexpr size_t kLongestRepeatedBody = 12;
constexpr unsigned kRepeats = 8;

std::string describe(const Instruction& instruction) {
  if (const auto* call = dyn_cast<CallInst>(&instruction))
    return "the call to " + demangle(call->getCalledOperand()->getName()) + " runs lane by lane: it has no vector form";
  if (instruction.isAtomic() || instruction.isVolatile())
    return "an atomic or volatile access runs lane by lane: each must reach memory by itself";
  return std::string(instruction.getOpcodeName()) + " runs lane by lane: its type has no vector form";
}

// The step from each item of the gang to the next, across runs too.
Step evenStep(const Shape& shape, const Gang& gang) {
  const Step step = shape.steps[Shape::Lane];
  const auto continues = [&](Shape::Axis axis, uint64_t items) {
    return shape.steps[axis] == static_cast<int64_t>(*step * items);
  };
  return step && (gang.columns == 1 || continues(Shape::Column, gang.runLength)) &&
                 (gang.rows == 1 || continues(Shape::Row, gang.width()))
             ? step
             : std::nullopt;
}

bool takesLong(const Instruction* instruction) {
  if (!instruction->isAtomic()) return isa<CallInst>(instruction) && !isCallTo(instruction, kOffset);
  return getAtomicSyncScopeID(instruction) != SyncScope::SingleThread &&
         instruction->getOperand(0)->getType() != PointerType::get(instruction->getContext(), kLocalSpace);
}

class LaneLoop {
 public:
  LaneLoop(GangBuilder& builder, const SerialBlock& block, const Shape& shape, ArrayRef<unsigned> vectors)
      : builder_(builder), ir_(builder.ir), shape_(shape), vectors_(vectors) {
    for (Instruction* instruction : block.serial) include(*instruction);
    for (Instruction* instruction : block.results) results_[instruction];
    runActiveLanes();
    for (const auto& [instruction, arrays] : results_) collect(*instruction, arrays);
  }

 private:
  struct Array {
    Value* memory;
    Type* type;
    Type* stored;  // Vectors of i1 and other odd integers are packed in memory, so those are widened first.
  };
  using Arrays = SmallVector<Array, 1>;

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

  Step stepOf(const Value* value) const {
    const Shape shape = builder_.shapes[value];
    if (shape.isUniform()) return 0;
    return vectors_.back() - vectors_.front() < vectors_.size() ? evenStep(shape, builder_.gang) : std::nullopt;
  }

  // An address costs a scalar access nothing, and its offsets fill half as many vectors.
  bool isFreeInLane(const Value* value) const {
    const auto* sum = dyn_cast<GetElementPtrInst>(value);
    if (!sum) return isCallTo(value, kOffset);
    return count_if(sum->operand_values(), [&](const Value* operand) { return stepOf(operand) != 0; }) == 1;
  }

  void include(Instruction& instruction) {
    for (Value* operand : instruction.operand_values()) {
      if (stepOf(operand) || body_.contains(dyn_cast<Instruction>(operand)) || inputs_.contains(operand)) continue;
      isFreeInLane(operand) ? include(*cast<Instruction>(operand)) : spill(operand);
    }
    body_.insert(&instruction);
  }

  void spill(Value* operand) {
    Arrays& arrays = inputs_[operand];
    for (const auto [position, index] : enumerate(vectors_)) {
      for (const auto [number, leaf] : enumerate(leavesOf(ir_, builder_.vector(operand, index), operand->getType()))) {
        if (position == 0) arrays.push_back(newArray(leaf->getType()->getScalarType()));
        put(arrays[number], ir_.getInt64(position * builder_.gang.lanes), leaf);
      }
    }
  }

  void runActiveLanes() {
    const unsigned lanes = vectors_.size() * builder_.gang.lanes;
    Value* active = ir_.getInt64(0);
    for (const auto [position, index] : enumerate(vectors_)) {
      Value* bits = ir_.CreateZExt(builder_.bits(builder_.sharedMask(shape_, index)), ir_.getInt64Ty());
      active = ir_.CreateOr(ir_.CreateShl(bits, position * builder_.gang.lanes), active);
    }
    if (builder_.options.smallCode || lanes % kRepeats != 0 || body_.size() > kLongestRepeatedBody ||
        any_of(body_, takesLong))
      return runLanesOf(active);
    builder_.choose(
        ir_.CreateICmpEQ(active, ir_.getInt64(maskTrailingOnes<uint64_t>(lanes))),
        [&] { return runAll(lanes), Parts(); }, [&] { return runLanesOf(active), Parts(); });
  }

  void runAll(unsigned lanes) {
    countUpTo(ir_, ir_.getInt32(lanes), kRepeats, [&](Value* first) {
      for (unsigned lane = 0; lane < kRepeats; ++lane)
        runOne(ir_.CreateAdd(ir_.CreateZExt(first, ir_.getInt64Ty()), ir_.getInt64(lane)));
    });
  }

  void runLanesOf(Value* active) {
    onlyIf(ir_, ir_.CreateIsNotNull(active), [&] {
      repeat(ir_, active, [&](Value* left) {
        runOne(ir_.CreateBinaryIntrinsic(Intrinsic::cttz, left, ir_.getTrue()));
        Value* rest = ir_.CreateAnd(left, ir_.CreateSub(left, ir_.getInt64(1)));
        return std::pair(ir_.CreateIsNotNull(rest), rest);
      });
    });
  }

  Value* inputIn(Value* lane, Value* input) {
    Type* type = input->getType();
    if (const Step step = stepOf(input)) {
      Value* first = builder_.scalar(input, vectors_.front() * builder_.gang.runsPerVector());
      if (*step == 0) return first;
      Value* distance = ir_.CreateMul(lane, ir_.getInt64(*step));
      return type->isPointerTy() ? ir_.CreatePtrAdd(first, distance)
                                 : ir_.CreateAdd(first, ir_.CreateTrunc(distance, type));
    }
    Parts leaves;
    for (const Array& array : inputs_.at(input)) leaves.push_back(get(array, lane, array.stored));
    return assemble(ir_, type, leaves, type);
  }

  void runOne(Value* lane) {
    DenseMap<const Value*, Value*> own;
    for (Instruction* instruction : body_) {
      Parts operands;
      for (Value* operand : instruction->operand_values()) {
        if (!own.contains(operand)) own[operand] = inputIn(lane, operand);
        operands.push_back(own[operand]);
      }
      own[instruction] = isCallTo(instruction, kOffset) ? ir_.CreateSExt(operands[0], instruction->getType())
                                                        : builder_.copyWith(*instruction, operands);
    }
    for (auto& [instruction, arrays] : results_) {
      for (const auto [number, leaf] : enumerate(leavesOf(ir_, own[instruction], instruction->getType()))) {
        if (number == arrays.size()) arrays.push_back(newArray(leaf->getType()));
        put(arrays[number], lane, leaf);
      }
    }
  }

  void collect(const Instruction& instruction, const Arrays& arrays) {
    Type* type = instruction.getType();
    for (const auto [position, index] : enumerate(vectors_)) {
      Parts leaves;
      for (const Array& array : arrays)
        leaves.push_back(get(array, ir_.getInt64(position * builder_.gang.lanes), builder_.wideType(array.stored)));
      builder_.define(&instruction, index, assemble(ir_, builder_.wideType(type), leaves, type));
    }
  }

  GangBuilder& builder_;
  IRBuilder<>& ir_;
  Shape shape_;
  ArrayRef<unsigned> vectors_;
  SetVector<Instruction*> body_;
  DenseMap<const Value*, Arrays> inputs_;
  MapVector<Instruction*, Arrays> results_;
  unsigned arrays_ = 0;
};

void runInLoops(GangBuilder& builder, const SerialBlock& block, const Shape& shape) {
  const auto vectors = builder.distinctParts(shape);
  const size_t perLoop = kLanesPerLoop / builder.gang.lanes;
  for (size_t first = 0; first < vectors.size(); first += perLoop)
    const LaneLoop loop(builder, block, shape, ArrayRef(vectors).drop_front(first).take_front(perLoop));
}

}  // namespace

void runLaneByLane(GangBuilder& builder, Instruction& instruction) {
  builder.options.remarks.insert(describe(instruction));
  SerialBlock alone{.serial = {&instruction}};
  if (!instruction.use_empty()) alone.results = alone.serial;
  runInLoops(builder, alone, builder.shapes[&instruction]);
}

void runItemByItem(GangBuilder& builder, const SerialBlock& block) {
  builder.options.remarks.insert("a block runs lane by lane: it does little but scattered accesses");
  runInLoops(builder, block, Shape::varying());
}

}  // namespace moorea::cpu
