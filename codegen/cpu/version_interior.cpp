// Filters and stencils clamp or test every coordinate, which matters only at the borders:
//
//     for (k = -2; k <= 2; ++k) sum += in[clamp(x + k, 0, last)];
//
// becomes
//
//     if (all(x - 2 >= 0 && x + 2 <= last)) for (k = -2; k <= 2; ++k) sum += in[x + k];
//     else as before
//
// A wrong guess at which side is the interior costs only speed.
#include "codegen/cpu/version_interior.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "codegen/cpu/item_function.h"
#include "codegen/cpu/vectorizer/markers.h"
#include "codegen/loop_facts.h"

using namespace llvm;

namespace moorea::cpu {
namespace {

// A constant bound up to this is the lower border; any other bound is the upper.
constexpr int64_t kWidestBorder = 16;
constexpr int64_t kLongestReach = 1 << 16;
// So few plain tests are served as well by versionOneGuard(), which makes no guess about the others.
constexpr unsigned kMostPlainGuards = 2;

// That `coordinate + reach` stands in `relation` to `bound`, for each reach from `lowest` to `highest`.
struct Claim {
  const SCEV* coordinate = nullptr;
  int64_t lowest = 0;
  int64_t highest = 0;
  CmpInst::Predicate relation{};
  const SCEV* bound = nullptr;
  unsigned side = 0;  // Which operand the coordinate is.
};

bool feedsAnAddress(const Value& value, unsigned depth = 0) {
  return depth < 8 &&
         any_of(
             value.users(),
             [&](const User* user) {
               return isa<GetElementPtrInst>(user) ||
                      (isa<BinaryOperator, CastInst, MinMaxIntrinsic>(user) && feedsAnAddress(*user, depth + 1));
             });
}

class Interior {
 public:
  explicit Interior(Function& item) : item_(item), facts_(item), expander_(facts_.evolution, "interior", false) {}

  std::optional<Claim> claimFor(Instruction& instruction) {
    const auto* saturating = dyn_cast<SaturatingInst>(&instruction);
    const bool isClamp =
        isa<MinMaxIntrinsic>(instruction) || (saturating && saturating->getIntrinsicID() == Intrinsic::usub_sat);
    if (!(isClamp ? feedsAnAddress(instruction) : isa<ICmpInst>(instruction))) return std::nullopt;
    Type* type = instruction.getOperand(0)->getType();
    if (!type->isIntegerTy(32) && !type->isIntegerTy(64)) return std::nullopt;

    Claim claim;
    const SCEV* operands[] = {facts_.evolution.getSCEV(instruction.getOperand(0)),
                              facts_.evolution.getSCEV(instruction.getOperand(1))};
    claim.side = isPlaceInGrid(operands[1]);
    claim.coordinate = operands[claim.side];
    claim.bound = operands[1 - claim.side];
    const bool isGroupEdge = uses(claim.coordinate, kLocalId) && isa<SCEVUnknown>(claim.coordinate) &&
                             uses(claim.bound, kGroupSize) && isa<SCEVUnknown>(claim.bound);
    if (!isGroupEdge && (!isPlaceInGrid(claim.coordinate) || isPlaceInGrid(claim.bound) || uses(claim.bound, kLocalId)))
      return std::nullopt;
    if ((saturating && claim.side != 0) || !leaveLoops(claim) || !isKnownOnEntry(claim.coordinate) ||
        !isKnownOnEntry(claim.bound))
      return std::nullopt;

    if (const auto* clamp = dyn_cast<MinMaxIntrinsic>(&instruction))
      claim.relation = CmpInst::getNonStrictPredicate(clamp->getPredicate());
    else
      claim.relation = saturating ? CmpInst::ICMP_UGE : likelyRelation(relationIn(instruction, claim), claim.bound);
    if (claim.relation == CmpInst::ICMP_NE && claim.lowest != claim.highest) return std::nullopt;
    return claim;
  }

  // Makes `instruction` rely on the claim, and returns the test of it.
  Value* rely(Instruction& instruction, const Claim& claim) {
    IRBuilder<> ir(&instruction);
    Value* result = instruction.getOperand(claim.side);
    if (isa<ICmpInst>(instruction)) result = ir.getInt1(claim.relation == relationIn(instruction, claim));
    if (isa<SaturatingInst>(instruction)) result = ir.CreateSub(result, instruction.getOperand(1));

    ir.SetInsertPoint(item_.getEntryBlock().getTerminator());
    Type* type = claim.bound->getType();
    Value* coordinate = expander_.expandCodeFor(claim.coordinate, type, ir.GetInsertPoint());
    Value* bound = expander_.expandCodeFor(claim.bound, type, ir.GetInsertPoint());
    Value* lowest = ir.CreateAdd(coordinate, ConstantInt::getSigned(type, claim.lowest));
    Value* test = ir.CreateICmp(claim.relation, lowest, bound);
    if (claim.lowest != claim.highest) {
      Value* highest = ir.CreateAdd(coordinate, ConstantInt::getSigned(type, claim.highest));
      Value* noWrap =
          ir.CreateICmp(CmpInst::isSigned(claim.relation) ? CmpInst::ICMP_SLE : CmpInst::ICMP_ULE, lowest, highest);
      test = ir.CreateAnd({test, noWrap, ir.CreateICmp(claim.relation, highest, bound)});
    }
    facts_.evolution.forgetValue(&instruction);
    instruction.replaceAllUsesWith(result);
    return ir.CreateFreeze(test);
  }

 private:
  bool uses(const SCEV* expression, ItemParameter first) const {
    return SCEVExprContains(expression, [&](const SCEV* part) {
      const auto* leaf = dyn_cast<SCEVUnknown>(part);
      const auto* parameter = leaf ? dyn_cast<Argument>(leaf->getValue()) : nullptr;
      return parameter && parameter->getArgNo() - first < 3;
    });
  }

  // Remainders and the like repeat all over the grid.
  bool isPlaceInGrid(const SCEV* expression) const {
    const auto repeats = [](const SCEV* part) {
      const auto* cut = dyn_cast<SCEVTruncateExpr>(part);
      return isa<SCEVUDivExpr>(part) || (cut && cut->getType()->getIntegerBitWidth() < 32);
    };
    return (uses(expression, kGlobalId) || uses(expression, kGroupId)) && !SCEVExprContains(expression, repeats);
  }

  bool isKnownOnEntry(const SCEV* expression) const {
    return !facts_.evolution.containsAddRecurrence(expression) &&
           expander_.isSafeToExpandAt(expression, item_.getEntryBlock().getTerminator());
  }

  // Turns the counters of short loops into the claim's reach.
  bool leaveLoops(Claim& claim) {
    while (const auto* counter = dyn_cast<SCEVAddRecExpr>(claim.coordinate)) {
      const auto* step = dyn_cast<SCEVConstant>(counter->getStepRecurrence(facts_.evolution));
      const int64_t trips = facts_.evolution.getSmallConstantMaxTripCount(counter->getLoop());
      if (!step || trips == 0 || trips > kLongestReach || step->getAPInt().abs().ugt(kWidestBorder)) return false;
      const int64_t reach = step->getAPInt().getSExtValue() * (trips - 1);
      (reach < 0 ? claim.lowest : claim.highest) += reach;
      claim.coordinate = counter->getStart();
    }
    return claim.highest - claim.lowest <= 8 * kWidestBorder;
  }

  static CmpInst::Predicate relationIn(const Instruction& comparison, const Claim& claim) {
    const CmpInst::Predicate written = cast<ICmpInst>(comparison).getPredicate();
    return claim.side == 0 ? written : CmpInst::getSwappedPredicate(written);
  }

  static CmpInst::Predicate likelyRelation(CmpInst::Predicate written, const SCEV* bound) {
    if (CmpInst::isEquality(written)) return CmpInst::ICMP_NE;
    const auto* constant = dyn_cast<SCEVConstant>(bound);
    const bool isLowerBorder = constant && constant->getAPInt().abs().ule(kWidestBorder) &&
                               (CmpInst::isSigned(written) || constant->getAPInt().isNonNegative());
    const bool saysAbove = ICmpInst::isGT(written) || ICmpInst::isGE(written);
    const bool isNearWrap = constant && CmpInst::isUnsigned(written) && constant->getAPInt().isNegative();
    return saysAbove == (isLowerBorder || isNearWrap) ? written : CmpInst::getInversePredicate(written);
  }

  Function& item_;
  mutable LoopFacts facts_;
  SCEVExpander expander_;
};

// Leaves an entry block that only loads the kernel's arguments.
void hoistArguments(Function& item) {
  BasicBlock& entry = item.getEntryBlock();
  entry.splitBasicBlock(entry.begin(), "body");
  SmallVector<Value*> pointers{item.getArg(kKernarg)};
  while (!pointers.empty()) {
    for (User* user : pointers.pop_back_val()->users()) {
      auto* step = dyn_cast<GetElementPtrInst>(user);
      if (step ? !step->hasAllConstantIndices() : !isa<LoadInst>(user)) continue;
      cast<Instruction>(user)->moveBefore(entry.getTerminator()->getIterator());
      if (step) pointers.push_back(step);
    }
  }
}

BasicBlock* copyBody(Function& item) {
  ValueToValueMapTy copies;
  SmallVector<BasicBlock*> copied;
  for (BasicBlock* block : to_vector(make_pointer_range(drop_begin(item)))) {
    copied.push_back(CloneBasicBlock(block, copies, ".border", &item));
    copies[block] = copied.back();
  }
  remapInstructionsInBlocks(copied, copies);
  return copied.front();
}

bool isWorthVersioning(Function& item) {
  Interior interior(item);
  unsigned guards = 0;
  for (Instruction& instruction : instructions(item)) {
    const std::optional<Claim> claim = interior.claimFor(instruction);
    if (claim && (!isa<ICmpInst>(instruction) || claim->lowest != claim->highest || ++guards > kMostPlainGuards))
      return true;
  }
  return false;
}

}  // namespace

bool versionInterior(Function& item) {
  hoistArguments(item);
  if (!isWorthVersioning(item)) return false;
  BasicBlock* border = copyBody(item);
  SmallVector<Value*> tests;
  {
    Interior interior(item);
    const ReversePostOrderTraversal order(&item);
    for (BasicBlock* block : drop_begin(order))
      for (Instruction& instruction : *block)
        if (const auto claim = interior.claimFor(instruction)) tests.push_back(interior.rely(instruction, *claim));
  }
  Instruction* jump = item.getEntryBlock().getTerminator();
  IRBuilder<> ir(jump);
  ir.CreateCondBr(createMarker(ir, kAll, ir.getInt1Ty(), ir.CreateAnd(tests)), jump->getSuccessor(0), border);
  jump->eraseFromParent();
  return true;
}

}  // namespace moorea::cpu
