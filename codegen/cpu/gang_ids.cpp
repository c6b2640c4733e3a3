#include "codegen/cpu/gang_ids.h"

#include "codegen/cpu/item_function.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

class IdAdapter {
 public:
  IdAdapter(Function& item, const Specialization& known)
      : item_(item),
        known_(known),
        body_(&item.getEntryBlock()),
        ir_(BasicBlock::Create(item.getContext(), "ids", &item, body_)) {}

  // The parameters count from the first of the groups.
  void splitMergedGroups() {
    Value* position = item_.getArg(kLocalId);
    replace(kGroupId, ir_.CreateAdd(item_.getArg(kGroupId), ir_.CreateUDiv(position, size(0))));
    replace(kLocalId, ir_.CreateURem(position, size(0)));
  }

  // The parameters say that the whole group lies along x. Returns its length.
  Value* unflatten() {
    Value* rest = item_.getArg(kLocalId);
    const bool isOneRow = known_.groupSize[1] == 1 && known_.groupSize[2] == 1;
    for (unsigned dimension = 0; dimension < 3 && !isOneRow; ++dimension) {
      Value* id = dimension < 2 ? ir_.CreateURem(rest, size(dimension)) : rest;
      Value* shift = ir_.CreateSub(id, item_.getArg(kLocalId + dimension));
      Value* global = item_.getArg(kGlobalId + dimension);
      replace(kGlobalId + dimension, ir_.CreateAdd(global, ir_.CreateSExt(shift, global->getType())));
      replace(kLocalId + dimension, id);
      rest = ir_.CreateUDiv(rest, size(dimension));
    }
    return ir_.CreateMul(ir_.CreateMul(size(0), size(1)), size(2));
  }

  void stayBelow(unsigned dimension, Value* extent, unsigned gangExtent) {
    const auto* constant = dyn_cast<ConstantInt>(extent);
    if (gangExtent > 1 && !(constant && constant->getZExtValue() % gangExtent == 0))
      inside_.push_back(ir_.CreateICmpULT(item_.getArg(kLocalId + dimension), extent));
  }

  // The parameter itself, for versionInterior() to recognise, unless its value needs no test.
  Value* edge(unsigned dimension, unsigned gangExtent) {
    return known_.groupSize[dimension] % gangExtent == 0 ? size(dimension) : item_.getArg(kGroupSize + dimension);
  }

  void finish() {
    if (inside_.empty()) {
      ir_.CreateBr(body_);
      return;
    }
    BasicBlock* outside = BasicBlock::Create(item_.getContext(), "outside", &item_);
    ir_.CreateCondBr(ir_.CreateAnd(inside_), body_, outside);
    ReturnInst::Create(item_.getContext(), outside);
  }

 private:
  Value* size(unsigned dimension) {
    if (known_.groupSize[0]) return ir_.getInt32(known_.groupSize[dimension]);
    return item_.getArg(kGroupSize + dimension);
  }

  void replace(unsigned parameter, Value* value) {
    item_.getArg(parameter)->replaceUsesWithIf(
        value, [&](const Use& use) { return cast<Instruction>(use.getUser())->getParent() != ir_.GetInsertBlock(); });
  }

  Function& item_;
  const Specialization& known_;
  BasicBlock* body_;
  IRBuilder<> ir_;
  SmallVector<Value*> inside_;
};

}  // namespace

void adaptIds(Function& item, const GroupPlan& plan, const Specialization& known) {
  IdAdapter ids(item, known);
  if (plan.merged && known.groupSize[0]) ids.splitMergedGroups();
  if (plan.flat) {
    ids.stayBelow(0, ids.unflatten(), plan.gang.width());
  } else {
    ids.stayBelow(0, ids.edge(0, plan.gang.width()), plan.gang.width());
    ids.stayBelow(1, ids.edge(1, plan.gang.rows), plan.gang.rows);
  }
  ids.finish();
}

void exchangeWithX(Function& item, unsigned axis) {
  for (const unsigned parameter : {kLocalId, kGlobalId, kGroupId, kGroupSize}) {
    Argument* x = item.getArg(parameter);
    Argument* other = item.getArg(parameter + axis);
    const SmallVector<Use*> usesOfX(make_pointer_range(x->uses()));
    other->replaceAllUsesWith(x);
    for (Use* use : usesOfX) use->set(other);
    x->removeAttr(Attribute::Range);
    other->removeAttr(Attribute::Range);
  }
}

}  // namespace moorea::cpu
