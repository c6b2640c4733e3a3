#pragma once

#include "device/engine/translate/history.h"

namespace moorea::engine {

/// The step, or one that has the same result and also does the work of earlier steps, which may then prove dead.
Step fuse(const RowTable& rows, History& history, const Step& step, bool isDefaultMode);

}  // namespace moorea::engine
