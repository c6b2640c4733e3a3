#pragma once

#include <memory>

#include "device/device.h"
#include "device/rocr/rocr.h"

namespace moorea::rocr {

enum class Pool : uint8_t {
  Card,       ///< The card's own memory.
  Coherent,   ///< The host's memory, which both sides may use at once.
  Arguments,  ///< The host's memory, fit for kernarg segments.
};

/// A GPU agent: its figures and its memory.
class Card {
 public:
  Card(hsa_agent_t gpu, hsa_agent_t host);

  hsa_agent_t agent() const { return gpu_; }
  hsa_agent_t hostAgent() const { return host_; }
  const device::Capabilities& capabilities() const { return capabilities_; }

  /// Aligned to a page.
  std::unique_ptr<device::Allocation> allocate(size_t bytes, Pool pool) const;

 private:
  hsa_agent_t gpu_;
  hsa_agent_t host_;
  std::array<hsa_amd_memory_pool_t, 3> pools_{};
  device::Capabilities capabilities_;
};

}  // namespace moorea::rocr
