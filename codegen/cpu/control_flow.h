// Structured control flow at the end of the block that a builder is in.
#pragma once

#include <llvm/IR/IRBuilder.h>

namespace moorea::cpu {

inline llvm::BasicBlock* appendBlock(llvm::IRBuilderBase& ir, const char* name) {
  return llvm::BasicBlock::Create(ir.getContext(), name, ir.GetInsertBlock()->getParent());
}

inline void onlyIf(llvm::IRBuilderBase& ir, llvm::Value* condition, llvm::function_ref<void()> body) {
  llvm::BasicBlock* then = appendBlock(ir, "then");
  llvm::BasicBlock* after = appendBlock(ir, "after");
  ir.CreateCondBr(condition, then, after);
  ir.SetInsertPoint(then);
  body();
  ir.CreateBr(after);
  ir.SetInsertPoint(after);
}

/// `body` gets a value, and returns whether to go on and with which value.
inline void repeat(llvm::IRBuilderBase& ir, llvm::Value* first,
                   llvm::function_ref<std::pair<llvm::Value*, llvm::Value*>(llvm::Value*)> body) {
  llvm::BasicBlock* before = ir.GetInsertBlock();
  llvm::BasicBlock* header = appendBlock(ir, "loop");
  ir.CreateBr(header);
  ir.SetInsertPoint(header);
  llvm::PHINode* value = ir.CreatePHI(first->getType(), 2);
  const auto [again, next] = body(value);
  value->addIncoming(first, before);
  value->addIncoming(next, ir.GetInsertBlock());
  llvm::BasicBlock* after = appendBlock(ir, "done");
  ir.CreateCondBr(again, header, after);
  ir.SetInsertPoint(after);
}

/// Counts from 0 in an i32, and makes at least one trip.
inline void countUpTo(llvm::IRBuilderBase& ir, llvm::Value* end, unsigned step,
                      llvm::function_ref<void(llvm::Value*)> body) {
  if (const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(end); constant && constant->getZExtValue() <= step)
    return body(ir.getInt32(0));
  repeat(ir, ir.getInt32(0), [&](llvm::Value* index) {
    body(index);
    llvm::Value* next = ir.CreateAdd(index, ir.getInt32(step), "", true);
    return std::pair(ir.CreateICmpULT(next, end), next);
  });
}

}  // namespace moorea::cpu
