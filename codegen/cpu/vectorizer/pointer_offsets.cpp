#include "codegen/cpu/vectorizer/pointer_offsets.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/Utils/Local.h>

#include <map>

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr size_t kMostSources = 64;

Value* onlyRootOf(PHINode& phi) {
  Value* root = nullptr;
  SmallSetVector<Value*, 8> sources;
  sources.insert(&phi);
  for (size_t next = 0; next < sources.size(); ++next) {
    if (next == kMostSources) return nullptr;
    if (!isa<GetElementPtrInst, PHINode, SelectInst>(sources[next])) {
      if (std::exchange(root, sources[next])) return nullptr;
      continue;
    }
    for (Value* operand : cast<User>(sources[next])->operand_values())
      if (operand->getType()->isPointerTy()) sources.insert(operand);
  }
  return isa_and_nonnull<ConstantData>(root) ? nullptr : root;
}

}  // namespace

Value* PointerOffsets::of(Value* pointer) {
  if (Value* found = known_.lookup(pointer)) return found;
  auto* instruction = cast<Instruction>(pointer);
  if (auto* phi = dyn_cast<PHINode>(instruction)) {
    PHINode* offset = PHINode::Create(ir_.getInt64Ty(), phi->getNumIncomingValues(), "", phi->getIterator());
    known_[phi] = offset;
    for (const auto [block, incoming] : zip(phi->blocks(), phi->incoming_values()))
      offset->addIncoming(of(incoming), block);
    return offset;
  }
  const bool isSelect = isa<SelectInst>(instruction);
  Value* first = of(instruction->getOperand(isSelect ? 1 : 0));
  Value* second = isSelect ? of(instruction->getOperand(2)) : nullptr;
  ir_.SetInsertPoint(instruction);
  return known_[pointer] =
             isSelect ? ir_.CreateSelect(instruction->getOperand(0), first, second)
                      : ir_.CreateAdd(first, emitGEPOffset(&ir_, instruction->getDataLayout(), instruction, true));
}

void carryOffsetsInsteadOfPointers(Function& function) {
  std::map<Value*, PointerOffsets> offsetsFrom;
  SmallVector<std::tuple<PHINode*, Value*, Value*>> found;
  for (BasicBlock& block : function)
    for (PHINode& phi : block.phis())
      if (Value* root = phi.getType()->isPointerTy() ? onlyRootOf(phi) : nullptr)
        found.emplace_back(&phi, root, offsetsFrom.try_emplace(root, *root).first->second.of(&phi));
  for (const auto& [phi, root, offset] : found) {
    phi->replaceAllUsesWith(IRBuilder<>(&*phi->getParent()->getFirstInsertionPt()).CreatePtrAdd(root, offset));
    phi->eraseFromParent();
  }
}

}  // namespace moorea::cpu
