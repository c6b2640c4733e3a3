// Halving takes log2(fields) two-source permutes per vector, where picking each field directly takes fields - 1.
#include "codegen/cpu/vectorizer/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace moorea::cpu {
namespace {

unsigned lengthOf(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

bool canHalve(size_t fields) { return fields > 2 && fields % 2 == 0; }

// Keeps the code generator from merging the stages, which it then lowers element by element.
Value* fenced(IRBuilderBase& ir, Value* vector) {
  const unsigned bits = vector->getType()->getPrimitiveSizeInBits();
  if (bits % 128 != 0 || isa<Constant>(vector)) return vector;
  Type* floats = FixedVectorType::get(ir.getFloatTy(), bits / 32);
  return ir.CreateBitCast(ir.CreateArithmeticFence(ir.CreateBitCast(vector, floats), floats), vector->getType());
}

// `records` is cut into as many vectors as there are fields.
Parts splitFields(IRBuilderBase& ir, ArrayRef<Value*> records) {
  const unsigned lanes = lengthOf(records[0]);
  Parts fields(records.size());
  if (!canHalve(records.size())) {
    Value* whole = concatenate(ir, records);
    for (auto [index, field] : enumerate(fields))
      field = ir.CreateShuffleVector(whole, createStrideMask(index, fields.size(), lanes));
    return fields;
  }
  for (unsigned parity = 0; parity < 2; ++parity) {
    Parts half;
    for (size_t pair = 0; pair < records.size(); pair += 2)
      half.push_back(
          fenced(ir, ir.CreateShuffleVector(records[pair], records[pair + 1], createStrideMask(parity, 2, lanes))));
    for (const auto [index, field] : enumerate(splitFields(ir, half))) fields[2 * index + parity] = field;
  }
  return fields;
}

Parts cut(IRBuilderBase& ir, Value* whole, unsigned pieces) {
  Parts parts;
  const unsigned lanes = lengthOf(whole) / pieces;
  for (unsigned piece = 0; piece < pieces; ++piece) parts.push_back(sliceOf(ir, whole, piece * lanes, lanes));
  return parts;
}

}  // namespace

Value* sliceOf(IRBuilderBase& ir, Value* vector, unsigned first, unsigned count) {
  return count == lengthOf(vector) ? vector : ir.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* concatenate(IRBuilderBase& ir, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(ir, vectors);
}

Parts deinterleave(IRBuilderBase& ir, Parts records) {
  if (records.size() == 1) return records;
  for (Value*& vector : records) vector = fenced(ir, vector);
  return splitFields(ir, records);
}

Parts interleave(IRBuilderBase& ir, ArrayRef<Value*> fields) {
  const unsigned lanes = lengthOf(fields[0]);
  if (fields.size() == 1) return Parts(fields);
  Parts records;
  if (!canHalve(fields.size())) {
    records = cut(ir, ir.CreateShuffleVector(concatenate(ir, fields), createInterleaveMask(lanes, fields.size())),
                  fields.size());
  } else {
    std::array<Parts, 2> halves;
    for (const auto [index, field] : enumerate(fields)) halves[index % 2].push_back(field);
    const Parts evens = interleave(ir, halves[0]);
    const SmallVector<int> zipped = createInterleaveMask(lanes, 2);
    for (const auto [even, odd] : zip(evens, interleave(ir, halves[1])))
      for (unsigned first : {0U, lanes})
        records.push_back(ir.CreateShuffleVector(even, odd, ArrayRef(zipped).slice(first, lanes)));
  }
  for (Value*& vector : records) vector = fenced(ir, vector);
  return records;
}

}  // namespace moorea::cpu
