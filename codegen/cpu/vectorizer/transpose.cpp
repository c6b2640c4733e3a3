// Halving takes log2(fields) two-source permutes per vector, where picking each field directly takes fields - 1.
#include "codegen/cpu/vectorizer/transpose.h"

#include <llvm/Analysis/VectorUtils.h>

using namespace llvm;

namespace moorea::cpu {
namespace {

unsigned lengthOf(const Value* vector) { return cast<FixedVectorType>(vector->getType())->getNumElements(); }

bool canHalve(size_t fields) { return fields > 2 && fields % 2 == 0; }

}  // namespace

Value* sliceOf(IRBuilderBase& ir, Value* vector, unsigned first, unsigned count) {
  return count == lengthOf(vector) ? vector : ir.CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Value* concatenate(IRBuilderBase& ir, ArrayRef<Value*> vectors) {
  return vectors.size() == 1 ? vectors[0] : concatenateVectors(ir, vectors);
}

Parts deinterleave(IRBuilderBase& ir, Value* records, unsigned fields) {
  if (fields == 1) return {records};
  Parts result(fields);
  if (canHalve(fields)) {
    for (const auto [parity, half] : enumerate(deinterleave(ir, records, 2)))
      for (const auto [index, field] : enumerate(deinterleave(ir, half, fields / 2)))
        result[2 * index + parity] = field;
  } else {
    for (unsigned field = 0; field < fields; ++field)
      result[field] = ir.CreateShuffleVector(records, createStrideMask(field, fields, lengthOf(records) / fields));
  }
  return result;
}

Value* interleave(IRBuilderBase& ir, ArrayRef<Value*> fields) {
  if (fields.size() == 1) return fields[0];
  if (!canHalve(fields.size()))
    return ir.CreateShuffleVector(concatenate(ir, fields), createInterleaveMask(lengthOf(fields[0]), fields.size()));
  std::array<Parts, 2> halves;
  for (const auto [index, field] : enumerate(fields)) halves[index % 2].push_back(field);
  return interleave(ir, {interleave(ir, halves[0]), interleave(ir, halves[1])});
}

}  // namespace moorea::cpu
