#include "codegen/cpu/vectorizer/gang_builder.h"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

using namespace llvm;

namespace moorea::cpu {
namespace {

bool isLeaf(const Type* type) { return !type->isAggregateType() && !type->isVectorTy(); }

SmallVector<Type*> membersOf(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type))
    return SmallVector<Type*>(vector->getNumElements(), vector->getElementType());
  if (type->isArrayTy()) return SmallVector<Type*>(type->getArrayNumElements(), type->getArrayElementType());
  return SmallVector<Type*>(type->subtypes());
}

Value* consumeLeaves(IRBuilderBase& ir, Type* result, ArrayRef<Value*>& leaves, Type* type) {
  if (isLeaf(type)) return leaves.consume_front();
  Value* whole = PoisonValue::get(result);
  const SmallVector<Type*> resultMembers = membersOf(result);
  for (const auto [index, memberType] : enumerate(membersOf(type))) {
    Value* member = consumeLeaves(ir, resultMembers[index], leaves, memberType);
    whole = result->isVectorTy() ? ir.CreateInsertElement(whole, member, index)
                                 : ir.CreateInsertValue(whole, member, index);
  }
  return whole;
}

}  // namespace

Parts leavesOf(IRBuilderBase& ir, Value* value, Type* type) {
  if (isLeaf(type)) return {value};
  Parts leaves;
  for (const auto [index, memberType] : enumerate(membersOf(type))) {
    Value* member =
        value->getType()->isVectorTy() ? ir.CreateExtractElement(value, index) : ir.CreateExtractValue(value, index);
    leaves.append(leavesOf(ir, member, memberType));
  }
  return leaves;
}

Value* assemble(IRBuilderBase& ir, Type* result, ArrayRef<Value*> leaves, Type* type) {
  return consumeLeaves(ir, result, leaves, type);
}

GangBuilder::GangBuilder(const ShapeAnalysis& shapes, Function& output, WideningOptions options)
    : shapes(shapes),
      gang(shapes.gang()),
      layout(output.getDataLayout()),
      options(options),
      ir(BasicBlock::Create(output.getContext(), "entry", &output)),
      output_(output) {
  for (auto [from, to] : zip(shapes.function().args(), output.args())) define(&from, 0, &to);
}

Type* GangBuilder::wideType(Type* type) const {
  if (isLeaf(type)) return FixedVectorType::get(type, gang.lanes);
  return StructType::get(type->getContext(),
                         to_vector(map_range(membersOf(type), [&](Type* member) { return wideType(member); })));
}

unsigned GangBuilder::representative(const Shape& shape, unsigned part) const {
  const unsigned runsPerPart = shape.isVector() ? gang.runsPerVector() : 1;
  const unsigned run = part * runsPerPart;
  const unsigned column = shape.steps[Shape::Column] ? 0 : run % gang.columns;
  const unsigned row = shape.steps[Shape::Row] ? 0 : run / gang.columns;
  return (row * gang.columns + column) / runsPerPart;
}

SmallVector<unsigned, 8> GangBuilder::distinctParts(const Shape& shape) const {
  SmallVector<unsigned, 8> parts;
  for (unsigned part = 0; part < (shape.isVector() ? gang.vectors() : gang.runs()); ++part)
    if (representative(shape, part) == part) parts.push_back(part);
  return parts;
}

void GangBuilder::define(const Value* value, unsigned part, Value* result) { parts_[{value, part}] = result; }

Type* GangBuilder::stepType(Type* type) { return type->isPointerTy() ? ir.getInt64Ty() : type; }

Value* GangBuilder::advance(Value* value, Constant* distance) {
  return value->getType()->isPtrOrPtrVectorTy() ? ir.CreatePtrAdd(value, distance) : ir.CreateAdd(value, distance);
}

Value* GangBuilder::scalar(Value* value, unsigned run) {
  if (!isa<Instruction, Argument>(value)) return value;
  const Shape shape = shapes[value];
  Value* known = parts_.at({value, representative(shape, run)});
  const uint64_t distance = uint64_t{run % gang.columns} * shape.steps[Shape::Column].value_or(0) +
                            uint64_t{run / gang.columns} * shape.steps[Shape::Row].value_or(0);
  return distance ? advance(known, ConstantInt::get(stepType(value->getType()), distance, false, true)) : known;
}

Value* GangBuilder::vector(Value* value, unsigned index) {
  const Shape shape = shapes[value];
  if (shape.isVector()) return parts_.at({value, representative(shape, index)});
  if (shape.steps[Shape::Column] == 0 && shape.steps[Shape::Row] == 0) index = 0;
  // Made where it is used, so that only the scalar lives across loops and barriers.
  if (Value* made = spreadInBlock_.lookup({value, index})) return made;
  return spreadInBlock_[{value, index}] = spread(value, shape, index);
}

Value* GangBuilder::spread(Value* value, const Shape& shape, unsigned index) {
  Type* type = value->getType();
  const unsigned firstRun = index * gang.runsPerVector();
  const unsigned sources = shape.steps[Shape::Row] ? 1 : gang.runsPerVector();
  Parts leaves;
  for (unsigned source = 0; source < sources; ++source) {
    const Parts scalars = leavesOf(ir, scalar(value, firstRun + source), type);
    leaves.resize(scalars.size());
    for (auto [leaf, part] : zip(leaves, scalars))
      leaf = ir.CreateInsertElement(leaf ? leaf : PoisonValue::get(wideType(part->getType())), part, source);
  }
  for (Value*& leaf : leaves) leaf = ir.CreateShuffleVector(leaf, createReplicatedMask(gang.lanes / sources, sources));
  Value* wide = assemble(ir, wideType(type), leaves, type);

  const uint64_t laneStep = *shape.steps[Shape::Lane];
  const uint64_t rowStep = gang.runsPerVector() > 1 ? shape.steps[Shape::Row].value_or(0) : 0;
  if (laneStep == 0 && rowStep == 0) return wide;
  SmallVector<Constant*> distances;
  for (unsigned lane = 0; lane < gang.lanes; ++lane) {
    const uint64_t distance = lane % gang.runLength * laneStep + lane / gang.runLength * rowStep;
    distances.push_back(ConstantInt::get(stepType(type), distance, false, true));
  }
  return advance(wide, ConstantVector::get(distances));
}

Instruction* GangBuilder::copyWith(const Instruction& original, ArrayRef<Value*> operands) {
  Instruction* copy = original.clone();
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  copy->dropUnknownNonDebugMetadata({LLVMContext::MD_invariant_load});
  return ir.Insert(copy);
}

void GangBuilder::enter(BasicBlock* block, const Parts& mask) {
  ir.SetInsertPoint(block);
  mask_ = mask;
  spreadInBlock_.clear();
}

Parts GangBuilder::fullMask() { return Parts(gang.vectors(), ConstantInt::getTrue(wideType(ir.getInt1Ty()))); }

bool GangBuilder::isFull(const Value* mask) {
  const auto* constant = dyn_cast<Constant>(mask);
  return constant && constant->isAllOnesValue();
}

Value* GangBuilder::sharedMask(const Shape& shape, unsigned index) {
  Parts sharing;
  for (unsigned other = 0; other < gang.vectors(); ++other)
    if (representative(shape, other) == index) sharing.push_back(mask_[other]);
  return ir.CreateOr(sharing);
}

Value* GangBuilder::isNeeded(const Shape& shape, unsigned run) {
  // A block that has a uniform memory access runs only when it has active items.
  if (shape.isUniform() || isFull(mask_[0])) return ir.getTrue();
  Parts sharing;
  for (unsigned other = 0; other < gang.runs(); ++other) {
    if (representative(shape, other) != run) continue;
    const unsigned firstLane = other % gang.runsPerVector() * gang.runLength;
    sharing.push_back(ir.CreateShuffleVector(mask_[other / gang.runsPerVector()],
                                             createSequentialMask(firstLane, gang.runLength, 0)));
  }
  return any(sharing);
}

Value* GangBuilder::bits(Value* mask) {
  const unsigned lanes = cast<FixedVectorType>(mask->getType())->getNumElements();
  return isFull(mask) ? Constant::getAllOnesValue(ir.getIntNTy(lanes)) : ir.CreateBitCast(mask, ir.getIntNTy(lanes));
}

Value* GangBuilder::any(ArrayRef<Value*> masks) { return ir.CreateIsNotNull(bits(ir.CreateOr(masks))); }

Value* GangBuilder::blend(Value* mask, Value* chosen, Value* other, Type* type) {
  Parts leaves = leavesOf(ir, chosen, type);
  for (auto [leaf, alternative] : zip(leaves, leavesOf(ir, other, type)))
    leaf = ir.CreateSelect(mask, leaf, alternative);
  return assemble(ir, chosen->getType(), leaves, type);
}

BasicBlock* GangBuilder::newBlock(const char* name) {
  return BasicBlock::Create(ir.getContext(), name, &output_, ir.GetInsertBlock()->getNextNode());
}

Parts GangBuilder::choose(Value* usually, function_ref<Parts()> then, function_ref<Parts()> otherwise) {
  if (isFull(usually)) return then();
  BasicBlock* merge = newBlock("merge");
  BasicBlock* sides[] = {nullptr, newBlock("otherwise")};
  sides[0] = newBlock("then");
  ir.CreateCondBr(usually, sides[0], sides[1], MDBuilder(ir.getContext()).createBranchWeights(8, 1));
  Parts merged;
  for (BasicBlock* side : sides) {
    ir.SetInsertPoint(side);
    const Parts results = side == sides[0] ? then() : otherwise();
    merged.resize(results.size());
    for (auto [phi, result] : zip(merged, results)) {
      if (!phi) phi = PHINode::Create(result->getType(), 2, "", merge);
      cast<PHINode>(phi)->addIncoming(result, ir.GetInsertBlock());
    }
    ir.CreateBr(merge);
  }
  ir.SetInsertPoint(merge);
  return merged;
}

AllocaInst* GangBuilder::variable(Type* type, Constant* initial) {
  BasicBlock& entry = output_.getEntryBlock();
  IRBuilder<> start(&entry, entry.begin());
  AllocaInst* memory = start.CreateAlloca(type);
  if (initial) start.CreateStore(initial, memory);
  return memory;
}

Value* GangBuilder::scratch(unsigned slot, uint64_t bytes) {
  Value*& memory = scratch_[{slot, bytes}];
  if (!memory) {
    AllocaInst* array = variable(ArrayType::get(ir.getInt8Ty(), bytes));
    array->setAlignment(Align(64));
    memory = array;
  }
  return memory;
}

Value* GangBuilder::harmlessPointer(Type* pointerType) {
  return ir.CreateAddrSpaceCast(scratch(0, kLargestHarmlessAccess), pointerType);
}

}  // namespace moorea::cpu
