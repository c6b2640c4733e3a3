// Fusion adds steps and removes none. Sweeping then finds which of the old ones have lost their last reader, after
// which fewer registers are overwritten, and most values that fusion had to save can be read where they were.
#include "device/engine/translate/optimizer.h"

#include <algorithm>

#include "device/engine/translate/fusion.h"
#include "device/engine/translate/liveness.h"

namespace moorea::engine {
namespace {

/// Whether `step` leaves in SCC the answer to what `branch` asks.
bool decides(const Step& step, const Step& branch) {
  if (!step.row->has(kWritesScc) || step.branches()) return false;
  const bool setsSccIfNonzero = step.row->name.ends_with("_b32") || step.row->name.ends_with("_b64");
  return branch.src[0] == kScc || (branch.src[0] == step.dst && setsSccIfNonzero);
}

/// Moves a comparison down to the end of the steps, if none of those after it is in its way.
void sinkComparison(std::vector<Step>& steps) {
  const auto setsScc = [](const Step& step) { return step.row->has(kWritesScc); };
  const auto last = std::find_if(steps.rbegin(), steps.rend(), setsScc);
  if (last == steps.rend() || last->dst || last->branches()) return;
  const bool isBlocked = std::any_of(steps.rbegin(), last, [&](const Step& step) {
    const auto overwrites = [&](Operand source) { return step.dst.overlaps(source) || step.flag.overlaps(source); };
    return step.branches() || step.row->has(kIndexed) || std::ranges::count(step.src, kScc) != 0 ||
           std::ranges::any_of(last->src, overwrites);
  });
  if (!isBlocked) std::rotate(last.base() - 1, last.base(), steps.end());
}

void fuseBranches(Block& block) {
  std::vector<Step> steps;
  for (const Step& step : block.steps) {
    const bool isConditional = step.row->name.starts_with("branch_if");
    if (isConditional && step.src[0] == kScc) sinkComparison(steps);
    if (isConditional && !steps.empty() && decides(steps.back(), step)) {
      steps.back().branchOn = step.branchesIfZero() ? BranchOn::SccClear : BranchOn::SccSet;
      steps.back().target = step.target;
    } else {
      steps.push_back(step);
    }
  }
  block.steps = std::move(steps);
}

/// Gives a shorter row to each wide addition of a scalar in place.
void advanceInPlace(const RowTable& rows, Block& block) {
  for (Step& step : block.steps) {
    if (!step.is("add_wide")) continue;
    auto [low, high, addend, addendHigh] = step.src;
    if (addend.isVector()) std::swap(low, addend);
    if (addendHigh.isVector()) std::swap(high, addendHigh);
    if (low != step.dst.part(0) || high != step.dst.part(1) || addend.isVector() || addendHigh.isVector()) continue;
    step.row = rows.find("advance_wide");
    step.src = {low, high, addend, addendHigh};
  }
}

}  // namespace

void optimize(const RowTable& rows, std::vector<Block>& blocks, bool isDefaultMode) {
  removeDeadCode(rows, blocks, Masks::Keep);
  const std::vector<Uniformity> known = addShadows(rows, blocks);
  for (size_t i = 0; i < blocks.size(); ++i) {
    History history(rows, known[i]);
    for (const Step& step : blocks[i].steps) history.append(fuse(rows, history, step, isDefaultMode));
    blocks[i].steps = history.finish();
  }
  removeDeadCode(rows, blocks, Masks::Keep);
  for (Block& block : blocks) {
    History history(rows, std::nullopt);
    for (const Step& step : block.steps) history.append(step);
    block.steps = history.finish();
  }
  removeDeadCode(rows, blocks, Masks::DropWhereHarmless);
  for (Block& block : blocks) {
    advanceInPlace(rows, block);
    fuseBranches(block);
  }
}

}  // namespace moorea::engine
