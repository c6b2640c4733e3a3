#include "runtime/residency.h"

#include <iterator>

namespace moorea::runtime {

Residency::Starts::iterator Residency::splitAt(size_t offset) {
  const auto after = starts_.upper_bound(offset);
  return starts_.try_emplace(after, offset, after == starts_.begin() ? 0 : std::prev(after)->second);
}

void Residency::update(ByteRange range, const std::function<Copies(ByteRange, Copies)>& change) {
  const auto first = splitAt(range.offset);
  const auto last = splitAt(range.end());
  for (auto stretch = first; stretch != last; ++stretch)
    stretch->second = change({stretch->first, std::next(stretch)->first - stretch->first}, stretch->second);

  for (auto stretch = first, stop = std::next(last); stretch != stop;) {
    const bool repeats = stretch != starts_.begin() && std::prev(stretch)->second == stretch->second;
    stretch = repeats ? starts_.erase(stretch) : std::next(stretch);
  }
}

}  // namespace moorea::runtime
