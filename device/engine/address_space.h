#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "device/engine/run/wave.h"
#include "device/host/host_memory.h"

namespace moorea::engine {

/// The host memory that kernels may touch. A device address is a host address that lies in it. Thread-safe.
class AddressSpace {
 public:
  struct Mapping {
    Region region;
    /// Lets a launch keep the memory, so that not even a stray pointer reaches it after it is freed.
    std::shared_ptr<const device::HostMemory> owner;
  };

  /// False if part of the region is mapped already.
  bool map(Mapping mapping);
  void unmap(Address begin);
  /// Has an empty region if nothing is at that address.
  Mapping find(Address address) const;

 private:
  mutable std::mutex mutex_;
  std::map<Address, Mapping> byEnd_;
};

}  // namespace moorea::engine
