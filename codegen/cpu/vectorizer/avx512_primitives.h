// The builtin library's primitives that are AVX-512 instructions. They stay calls until their width is known.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace moorea::cpu {

bool isAvx512Primitive(const llvm::Value* callee);

/// The instruction for `call`, on scalars or on vectors of any length. Every length gives the same bits.
llvm::Value* createAvx512Primitive(llvm::IRBuilderBase& ir, const llvm::CallInst& call,
                                   llvm::ArrayRef<llvm::Value*> operands);

/// For the calls that were not widened.
void lowerAvx512Primitives(llvm::Module& module);

}  // namespace moorea::cpu
