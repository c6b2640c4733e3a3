// With MOOREA_TIMELINE=FILE, each command that ran is appended to FILE in the Trace Event Format that Perfetto opens.
#pragma once

#include <string>

#include "runtime/event.h"

namespace moorea::runtime {

bool timelineIsOn();

/// Commands on one channel never overlap, so each channel is a track.
void addToTimeline(const Command& command, Channel& channel) noexcept;

}  // namespace moorea::runtime
