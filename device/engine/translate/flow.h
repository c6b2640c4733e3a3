#pragma once

#include <unordered_map>

#include "device/engine/translate/step.h"

namespace moorea::engine {

/// What a step may do to the set of active lanes.
struct LaneChange {
  explicit LaneChange(const Step& step) {
    if (!step.dst.overlaps(kExec) && !step.flag.overlaps(kExec)) return;
    const bool whole = step.dst == kExec && !step.flag.overlaps(kExec);
    const bool fromExec = whole && (step.src[0] == kExec || step.src[1] == kExec);
    const bool ands =
        step.is("s_and_b64") || step.is("s_and_saveexec_b64") || (step.is("s_andn2_b64") && step.src[0] == kExec);
    switchesOn = !(fromExec && ands);
    switchesOff = !(fromExec && (step.is("s_or_b64") || step.is("s_or_saveexec_b64")));
  }

  bool switchesOff = false;
  bool switchesOn = false;
};

/// Where each block is in the list.
class BlockIndex {
 public:
  explicit BlockIndex(const std::vector<Block>& blocks) {
    for (const Block& block : blocks) positions_.emplace(block.start, positions_.size());
  }
  size_t operator[](CodeOffset start) const { return positions_.at(start); }

 private:
  std::unordered_map<CodeOffset, size_t> positions_;
};

}  // namespace moorea::engine
