#include "codegen/cpu/vectorizer/select_elements.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>

using namespace llvm;

namespace moorea::cpu {
namespace {

constexpr int64_t kMostElements = 16;
constexpr size_t kMostAddedAccesses = 2000;

struct Place {
  AllocaInst* variable = nullptr;
  int64_t offset = 0;
  bool operator==(const Place&) const = default;
};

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

// Makes the access at every place, to effect only where the index has that place's number.
void accessAll(Instruction& access, Value* index, int64_t firstNumber, ArrayRef<Place> places) {
  IRBuilder<> ir(&access);
  Type* type = getLoadStoreType(&access);
  index = ir.CreateSExtOrTrunc(index, ir.getInt32Ty());
  Value* loaded = nullptr;
  for (const auto [position, place] : enumerate(places)) {
    const Align alignment = commonAlignment(place.variable->getAlign(), place.offset);
    Value* pointer = ir.CreateInBoundsPtrAdd(place.variable, ir.getInt64(place.offset));
    Value* old = ir.CreateAlignedLoad(type, pointer, alignment);
    Value* isChosen = ir.CreateICmpEQ(index, ir.getInt32(static_cast<uint32_t>(firstNumber + position)));
    if (isa<StoreInst>(access))
      ir.CreateAlignedStore(ir.CreateSelect(isChosen, access.getOperand(0), old), pointer, alignment);
    else
      loaded = loaded ? ir.CreateSelect(isChosen, old, loaded) : old;
  }
  if (loaded) access.replaceAllUsesWith(loaded);
  access.eraseFromParent();
}

void expand(const Choice& choice) {
  SmallVector<Place> places;
  for (int64_t element = choice.first; element <= choice.last; ++element)
    places.push_back({choice.array, choice.offset + element * choice.scale});
  accessAll(*choice.access, choice.index, choice.first, places);
}

// Unrolling leaves a phi node of addresses where a loop ended early, and by then each element may be a variable.
bool expandPhi(Instruction& access) {
  auto* phi = dyn_cast_or_null<PHINode>(getLoadStorePointerOperand(&access));
  if (!phi || phi->getNumIncomingValues() > kMostElements || access.isAtomic() || access.isVolatile()) return false;
  const DataLayout& layout = access.getDataLayout();
  SmallVector<Place> places;
  SmallVector<unsigned> numbers;
  for (Value* pointer : phi->incoming_values()) {
    Place place;
    place.variable = dyn_cast<AllocaInst>(GetPointerBaseWithConstantOffset(pointer, place.offset, layout));
    if (!place.variable || !place.variable->isStaticAlloca() ||
        !isDereferenceablePointer(pointer, getLoadStoreType(&access), layout))
      return false;
    numbers.push_back(find(places, place) - places.begin());
    if (numbers.back() == places.size()) places.push_back(place);
  }
  IRBuilder<> ir(phi);
  PHINode* index = ir.CreatePHI(ir.getInt32Ty(), numbers.size());
  for (const auto [number, block] : zip(numbers, phi->blocks())) index->addIncoming(ir.getInt32(number), block);
  accessAll(access, index, 0, places);
  return true;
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
  for (Instruction* access : accesses)
    if (const std::optional<Choice> choice = choiceOf(*access)) expand(*choice);
  bool changed = !accesses.empty();
  for (Instruction& access : make_early_inc_range(instructions(shapes.function()))) changed |= expandPhi(access);
  return changed;
}

}  // namespace moorea::cpu
