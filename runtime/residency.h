#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>

namespace moorea::runtime {

struct ByteRange {
  size_t offset = 0;
  size_t size = 0;

  size_t end() const { return offset + size; }
};

/// For each byte of a buffer, which of its copies are current. Ranges let devices write different sub-buffers at once.
class Residency {
 public:
  /// One bit per copy. None is set for bytes that were never written.
  using Copies = uint64_t;

  /// Calls `change` for each stretch of `range` that has the same current copies, and records what it returns.
  void update(ByteRange range, const std::function<Copies(ByteRange, Copies)>& change);

  size_t stretches() const { return starts_.size(); }

 private:
  using Starts = std::map<size_t, Copies>;

  Starts::iterator splitAt(size_t offset);

  Starts starts_;  ///< Each entry holds up to the next.
};

}  // namespace moorea::runtime
