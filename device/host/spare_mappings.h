// Large blocks that were freed a moment ago. Applications make and drop temporary buffers in loops, and new pages cost
// several times what a simple kernel takes to fill them.
#pragma once

#include <cstddef>
#include <span>

namespace moorea::device {

using MappedRange = std::span<std::byte>;

/// A spare mapping of `bytes` or a little more. If there is none, returns an empty range, and has unmapped enough
/// others that a new one does not raise the process's peak.
MappedRange takeSpareMapping(size_t bytes);

/// Unmaps it, at the latest when no mapping has been freed for a second.
void retireMapping(MappedRange mapping) noexcept;

}  // namespace moorea::device
