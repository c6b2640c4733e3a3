// Shuffles between records as they lie in memory and one vector per field.
#pragma once

#include "codegen/cpu/vectorizer/gang_builder.h"

namespace moorea::cpu {

llvm::Value* sliceOf(llvm::IRBuilderBase& ir, llvm::Value* vector, unsigned first, unsigned count);
llvm::Value* concatenate(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> vectors);

/// (x0 y0 x1 y1) (x2 y2 x3 y3) to (x0 x1 x2 x3) (y0 y1 y2 y3): there are as many vectors as fields.
Parts deinterleave(llvm::IRBuilderBase& ir, Parts records);
/// The inverse of deinterleave().
Parts interleave(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> fields);

}  // namespace moorea::cpu
