// Shuffles between records as they lie in memory and one vector per field.
#pragma once

#include "codegen/cpu/vectorizer/gang_builder.h"

namespace moorea::cpu {

llvm::Value* sliceOf(llvm::IRBuilderBase& ir, llvm::Value* vector, unsigned first, unsigned count);
llvm::Value* concatenate(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> vectors);

/// (x0 y0 x1 y1 ...) to (x0 x1 ...) and (y0 y1 ...).
Parts deinterleave(llvm::IRBuilderBase& ir, llvm::Value* records, unsigned fields);
/// The inverse of deinterleave().
llvm::Value* interleave(llvm::IRBuilderBase& ir, llvm::ArrayRef<llvm::Value*> fields);

}  // namespace moorea::cpu
