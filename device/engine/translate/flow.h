#pragma once

#include <unordered_map>

#include "device/engine/translate/step.h"

namespace moorea::engine {

/// What a step may do to the set of active lanes.
struct LaneChange {
  explicit LaneChange(const Step& step) {
    if (!step.dst.overlaps(kExec) && !step.flag.overlaps(kExec)) return;
    const bool isPlain = !step.flag.overlaps(kExec);
    const bool fromFirst = isPlain && step.src[0] == step.dst;
    const bool fromEither = fromFirst || (isPlain && step.src[1] == step.dst);
    const std::string_view name = step.row->name;
    switchesOn = !(fromEither && (name.starts_with("s_and_") || name.starts_with("and_lanes"))) &&
                 !(fromFirst && name.starts_with("s_andn2_b"));
    switchesOff = !(fromEither && name.starts_with("s_or_"));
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
