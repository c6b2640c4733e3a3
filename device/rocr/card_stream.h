#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "device/rocr/dispatcher.h"

namespace moorea::rocr {

struct CardEntry : device::Entry {
  std::string name;
  uint64_t descriptor = 0;
  uint32_t privateBytes = 0;
  uint32_t kernargAlignment = 16;
  std::optional<uint32_t> hiddenOffset;
};

/// Pinned memory through which ordinary host memory is copied. Thread-safe.
class StagingPool {
 public:
  static constexpr size_t kBytes = size_t{8} << 20;

  explicit StagingPool(const Card& card) : card_(card) {}

  /// It returns to the pool when the last pointer to it goes.
  std::shared_ptr<const device::Allocation> take();

 private:
  const Card& card_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<device::Allocation>> idle_;
};

std::unique_ptr<device::Stream> openCardStream(const Card& card, Dispatcher& dispatcher, StagingPool& staging);

}  // namespace moorea::rocr
