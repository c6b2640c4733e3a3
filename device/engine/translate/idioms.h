#pragma once

#include "device/engine/translate/history.h"

namespace moorea::engine {

/// One step for a whole sequence that compilers emit for an operation such as division, if `last` ends one.
/// `isDefaultMode` says that all arithmetic rounds to nearest and keeps denormals.
std::optional<Step> fuseIdiom(const RowTable& rows, History& history, const Step& last, bool isDefaultMode);

}  // namespace moorea::engine
