// For unit tests: LLVM's assembler, and a wave that runs without a launch.
#pragma once

#include <string>
#include <vector>

#include "device/engine/run/wave.h"
#include "device/host/host_memory.h"

namespace moorea::engine {

/// The standard output of llvm-mc for `input`. What it rejects is left out.
std::string runAssembler(const std::string& options, const std::string& input);

/// Zeroed memory for a wave with all lanes on.
class LoneWave {
 public:
  explicit LoneWave(size_t bytes);
  Wave& operator*() const { return *reinterpret_cast<Wave*>(memory_.data()); }
  Wave* operator->() const { return &**this; }

 private:
  device::HostMemory memory_;
};

}  // namespace moorea::engine
