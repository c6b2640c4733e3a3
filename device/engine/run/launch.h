#pragma once

#include <atomic>

#include "device/engine/address_space.h"
#include "device/engine/kernel.h"
#include "device/engine/observe/observers.h"

namespace moorea::engine {

struct GroupPlace {
  std::array<u32, 3> id{};
  std::array<u32, 3> size{};  ///< Less than the grid's group size in a partial group.
};

/// One run of a kernel over a grid: what its workers share.
class Launch {
 public:
  static constexpr unsigned kMostUserRegisters = 16;

  struct GroupRange {
    u64 begin = 0;
    u64 end = 0;
  };

  /// `storage` holds the dispatch packet and the arguments while the launch lasts.
  Launch(const Kernel& kernel, const device::Grid& grid, ByteView kernarg, const AddressSpace& memory,
         device::HostMemory& storage);

  /// How many threads the launch is worth.
  unsigned threads() const { return threads_; }
  /// The next groups that nobody runs yet, in the order of their ids. Empty at the end.
  GroupRange claim();
  /// Groups are numbered with the first dimension fastest.
  GroupPlace placeOf(u64 number) const;
  std::array<u64, 3> globalId(const GroupPlace& group, u32 item) const;

  const Kernel& kernel;
  const device::Grid& grid;
  const AddressSpace& memory;
  std::array<u64, 3> groups{};
  Region arguments;
  std::array<u32, kMostUserRegisters> userRegisters{};
  std::atomic<bool> failed{false};
  std::unique_ptr<LaunchObserver> observer;

 private:
  void writeArguments(ByteView kernarg, device::HostMemory& storage);
  void setUserRegisters();

  std::array<u64, 3> globalOffset_{};
  u64 groupCount_ = 1;
  unsigned threads_ = 1;
  alignas(64) std::atomic<u64> nextGroup_{0};
};

}  // namespace moorea::engine
