#include "codegen/cpu/vectorizer/select_elements.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr int64_t kMostElements = 16;
constexpr size_t kMostAddedAccesses = 2000;

// The access is to `array + offset + scale * index`, for an index from `first` to `last`.
struct Choice {
  Instruction* access;
  AllocaInst* array;
  int64_t offset;
  int64_t scale;
  Value* index;
  int64_t first;
  int64_t last;
};

std::optional<Choice> choiceOf(Instruction& access) {
  const DataLayout& layout = access.getDataLayout();
  SmallMapVector<Value*, APInt, 4> scales;
  APInt constant(64, 0);
  Value* base = getLoadStorePointerOperand(&access);
  for (; isa<GEPOperator>(base); base = cast<GEPOperator>(base)->getPointerOperand())
    if (!cast<GEPOperator>(base)->collectOffset(layout, 64, scales, constant)) return std::nullopt;
  auto* array = dyn_cast<AllocaInst>(base);
  const auto bytes = array ? array->getAllocationSize(layout) : std::nullopt;
  if (!bytes || scales.size() != 1 || !scales.front().second.isStrictlyPositive() || !constant.isSignedIntN(32))
    return std::nullopt;

  Choice choice{&access, array, constant.getSExtValue(), scales.front().second.getSExtValue(), scales.front().first};
  const int64_t lastOffset =
      bytes->getFixedValue() - layout.getTypeStoreSize(getLoadStoreType(&access)).getFixedValue();
  const ConstantRange range = computeConstantRangeIncludingKnownBits(choice.index, true, SimplifyQuery(layout));
  choice.first = std::max(divideCeilSigned(-choice.offset, choice.scale), range.getSignedMin().getSExtValue());
  choice.last =
      std::min(divideFloorSigned(lastOffset - choice.offset, choice.scale), range.getSignedMax().getSExtValue());
  return choice.first <= choice.last && choice.last - choice.first < kMostElements ? std::optional(choice)
                                                                                   : std::nullopt;
}

void expand(const Choice& choice) {
  IRBuilder<> ir(choice.access);
  Type* type = getLoadStoreType(choice.access);
  Value* index = ir.CreateSExtOrTrunc(choice.index, ir.getInt32Ty());
  Value* loaded = nullptr;
  for (int64_t element = choice.first; element <= choice.last; ++element) {
    const int64_t offset = choice.offset + element * choice.scale;
    const Align alignment = commonAlignment(choice.array->getAlign(), offset);
    Value* place = ir.CreateInBoundsPtrAdd(choice.array, ir.getInt64(offset));
    Value* old = ir.CreateAlignedLoad(type, place, alignment);
    Value* isChosen = ir.CreateICmpEQ(index, ir.getInt32(static_cast<uint32_t>(element)));
    if (isa<StoreInst>(choice.access))
      ir.CreateAlignedStore(ir.CreateSelect(isChosen, choice.access->getOperand(0), old), place, alignment);
    else
      loaded = loaded ? ir.CreateSelect(isChosen, old, loaded) : old;
  }
  if (loaded) choice.access->replaceAllUsesWith(loaded);
}

}  // namespace

bool selectAmongElements(const ShapeAnalysis& shapes) {
  SmallVector<Instruction*> accesses;
  size_t added = 0;
  for (Instruction& access : instructions(shapes.function())) {
    const std::optional<Choice> choice = isa<LoadInst, StoreInst>(access) ? choiceOf(access) : std::nullopt;
    if (!choice || shapes[choice->index].steps[Shape::Lane] == 0) continue;
    added += choice->last - choice->first + 1;
    if (added > kMostAddedAccesses) break;
    accesses.push_back(&access);
  }
  // One access may be the index of another, so each is looked at again when its turn comes.
  for (Instruction* access : accesses) {
    if (const std::optional<Choice> choice = choiceOf(*access)) {
      expand(*choice);
      access->eraseFromParent();
    }
  }
  return !accesses.empty();
}

}  // namespace moorea::cpu
