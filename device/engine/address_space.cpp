#include "device/engine/address_space.h"

namespace moorea::engine {

bool AddressSpace::map(Mapping mapping) {
  const Region region = mapping.region;
  const std::lock_guard lock(mutex_);
  const auto next = byEnd_.upper_bound(region.begin);
  if (next != byEnd_.end() && next->second.region.begin < region.end) return false;
  byEnd_.emplace_hint(next, region.end, std::move(mapping));
  return true;
}

void AddressSpace::unmap(Address begin) {
  decltype(byEnd_)::node_type freedAfterUnlocking;
  const std::lock_guard lock(mutex_);
  freedAfterUnlocking = byEnd_.extract(byEnd_.upper_bound(begin));
}

AddressSpace::Mapping AddressSpace::find(Address address) const {
  const std::lock_guard lock(mutex_);
  const auto found = byEnd_.upper_bound(address);
  return found != byEnd_.end() && found->second.region.begin <= address ? found->second : Mapping();
}

}  // namespace moorea::engine
