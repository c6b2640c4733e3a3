#include "device/engine/translate/optimizer.h"

namespace moorea::engine {
namespace {

/// A step that sets SCC takes over the branch that follows it.
void fuseBranches(Block& block) {
  std::vector<Step> steps;
  for (const Step& step : block.steps) {
    const bool tests = step.is("branch_if_zero") || step.is("branch_if_nonzero");
    if (tests && step.src[0] == kScc && !steps.empty() && steps.back().row->has(kWritesScc) &&
        !steps.back().branches()) {
      steps.back().branchOn = step.is("branch_if_zero") ? BranchOn::SccClear : BranchOn::SccSet;
      steps.back().target = step.target;
    } else {
      steps.push_back(step);
    }
  }
  block.steps = std::move(steps);
}

}  // namespace

void optimize(const RowTable&, std::vector<Block>& blocks) {
  for (Block& block : blocks) fuseBranches(block);
}

}  // namespace moorea::engine
