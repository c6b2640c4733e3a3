#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>
#include <string>
#include <unordered_set>
#include <vector>

#include "device/rocr/card.h"

namespace moorea::rocr {

/// Steps of work, each of which starts when the one before has ended. A step's signal falls from 1 to 0 at its end.
struct Chain {
  struct Step {
    hsa_signal_t signal{};
    const hsa_queue_t* queue = nullptr;  ///< Null for a copy.
  };

  std::vector<Step> steps;  ///< The first `length` are in use, and the others keep their signals for later.
  size_t length = 0;
  std::string failure;
};

struct Copy {
  Address to;
  Address from;
  size_t bytes;
  bool toHost = false;
  bool fromHost = false;
};

/// Gives work to a card. Thread-safe. Never destroyed, since ROCr keeps pointers to it.
///
/// When the card stops, the signals of the work on it would never fall. They are lowered here instead, with the reason
/// in their chains, so that whatever waits for them goes on in its usual way.
class Dispatcher {
 public:
  explicit Dispatcher(const Card& card);

  /// Throws if the card can do no more work, for which ROCr would wait without end.
  void checkUsable();

  /// Each adds a step. `finishArguments` is told the hardware queue that the launch is going to.
  void launch(Chain& chain, hsa_kernel_dispatch_packet_t packet,
              const std::function<void(const hsa_queue_t&)>& finishArguments);
  void copy(Chain& chain, const Copy& copy);

  /// Runs `report` on a thread that may wait for the card. ROCr's own must not: it is the one that ends such waits.
  void deliver(std::function<void()> report);

  /// Empties a chain whose steps have all ended. Returns why one failed, or nothing.
  std::string close(Chain& chain);

 private:
  hsa_queue_t& queueWithRoom(const Chain& chain, std::unique_lock<std::mutex>& lock);
  hsa_queue_t& leastBusyQueue();
  hsa_signal_t nextSignal(Chain& chain);
  [[noreturn]] void deliverReports();
  void stop(const hsa_queue_t* queue, const std::string& reason);

  const Card& card_;
  std::once_flag deliveryStarted_;
  std::mutex mutex_;
  std::vector<hsa_queue_t*> queues_;
  std::unordered_set<Chain*> open_;
  std::deque<std::function<void()>> reports_;
  std::condition_variable reportArrived_;
  std::string lost_;  ///< Why the card can do no more work in this process.
};

}  // namespace moorea::rocr
