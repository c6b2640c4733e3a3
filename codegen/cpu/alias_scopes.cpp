#include "codegen/cpu/alias_scopes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include <bitset>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// Alias queries slow down with the number of scopes.
constexpr size_t kMostScopes = 16;
using Scopes = std::bitset<kMostScopes>;

class Classifier {
 public:
  Classifier(Function& item, const KernelInfo& info, bool distinctBuffers)
      : item_(item), info_(info), distinctBuffers_(distinctBuffers) {}

  // Only what is written needs a scope of its own.
  void noteWrite(const Value* pointer) {
    const ArgumentInfo* argument = argumentBehind(pointer);
    if (!argument || is_contained(own_, argument) || kShared + own_.size() == kMostScopes) return;
    if (argument->kind == ArgumentInfo::Kind::Local || distinctBuffers_ ||
        (argument->typeQualifier & CL_KERNEL_ARG_TYPE_RESTRICT))
      own_.push_back(argument);
  }

  size_t scopeCount() const { return kShared + own_.size(); }

  // None for a private or generic pointer.
  Scopes scopesOf(const Value* pointer) const {
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    if (space != kGlobalSpace && space != kLocalSpace) return {};
    const ArgumentInfo* argument = argumentBehind(pointer);
    if (const auto* own = find(own_, argument); own != own_.end()) return Scopes().set(kShared + (own - own_.begin()));
    Scopes scopes = Scopes().set(space == kLocalSpace);
    if (argument || isa<GlobalVariable>(getUnderlyingObject(pointer))) return scopes;
    for (const auto [index, other] : enumerate(own_))
      scopes[kShared + index] = (other->kind == ArgumentInfo::Kind::Local) == (space == kLocalSpace);
    return scopes;
  }

 private:
  static constexpr size_t kShared = 2;  // The rest of global memory, and the rest of local memory.

  const ArgumentInfo* argumentBehind(const Value* pointer) const {
    SmallVector<const Value*> objects;
    getUnderlyingObjects(pointer, objects, nullptr, 0);
    if (objects.size() != 1) return nullptr;
    if (objects[0] != item_.getArg(kLocalMemory)) return argumentLoadedBy(objects[0], info_);
    // A local argument is the first step away from the start of local memory.
    const auto* step = dyn_cast<GetElementPtrInst>(pointer);
    while (step && step->getPointerOperand() != objects[0])
      step = dyn_cast<GetElementPtrInst>(step->getPointerOperand());
    const auto* offset = step ? dyn_cast<ZExtInst>(step->getOperand(1)) : nullptr;
    return offset ? argumentLoadedBy(offset->getOperand(0), info_) : nullptr;
  }

  Function& item_;
  const KernelInfo& info_;
  bool distinctBuffers_;
  SmallVector<const ArgumentInfo*> own_;
};

Value* pointerOf(Instruction& instruction) {
  return isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction) ? instruction.getOperand(0)
                                                            : getLoadStorePointerOperand(&instruction);
}

}  // namespace

void addAliasScopes(Function& item, const KernelInfo& info, bool distinctBuffers) {
  Classifier classifier(item, info, distinctBuffers);
  for (Instruction& instruction : instructions(item))
    if (pointerOf(instruction) && instruction.mayWriteToMemory()) classifier.noteWrite(pointerOf(instruction));

  LLVMContext& context = item.getContext();
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  SmallVector<Metadata*> scopes(classifier.scopeCount());
  for (Metadata*& scope : scopes) scope = metadata.createAnonymousAliasScope(domain);

  for (Instruction& instruction : instructions(item)) {
    const Value* pointer = pointerOf(instruction);
    if (!pointer) continue;
    if (isa<LoadInst>(instruction) && pointer->getType()->getPointerAddressSpace() == kConstantSpace)
      instruction.setMetadata(LLVMContext::MD_invariant_load, MDNode::get(context, {}));
    const Scopes reached = classifier.scopesOf(pointer);
    if (reached.none()) continue;
    std::array<SmallVector<Metadata*>, 2> lists;
    for (const auto [index, scope] : enumerate(scopes)) lists[reached[index]].push_back(scope);
    instruction.setMetadata(LLVMContext::MD_noalias, MDNode::get(context, lists[0]));
    instruction.setMetadata(LLVMContext::MD_alias_scope, MDNode::get(context, lists[1]));
  }
}

}  // namespace moorea::cpu
