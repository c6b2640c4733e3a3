#pragma once

#include "device/engine/run/wave.h"

namespace moorea::engine {

/// Takes the branch that `op` describes, or ends the wave's turn there if it has had enough.
[[gnu::always_inline]] inline MOOREA_HANDLER takeBranch(Wave& wave, const Op* op) {
  const auto* target = reinterpret_cast<const Op*>(reinterpret_cast<const std::byte*>(op) + op->immediate);
  if (--wave.budget < 0) [[unlikely]] {
    wave.resumeAt = target;
    return;
  }
  MOOREA_CONTINUE_AT(target);
}

}  // namespace moorea::engine
