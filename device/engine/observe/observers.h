#pragma once

#include <memory>

#include "device/engine/observe/probe.h"
#include "device/engine/observe/report.h"
#include "device/engine/run/wave.h"

namespace moorea::engine {

class Launch;
struct Kernel;

/// Watches one launch, which then runs on one thread.
class LaunchObserver {
 public:
  LaunchObserver() = default;
  LaunchObserver(const LaunchObserver&) = delete;
  LaunchObserver& operator=(const LaunchObserver&) = delete;
  virtual ~LaunchObserver() = default;

  /// Comes before `op` runs. Returns the lanes whose memory access must be left out.
  virtual u64 observe(Wave& wave, const Probe& probe, const Op& op) = 0;
  virtual void groupEnded(const Group& group) = 0;
  virtual void launchEnded() {}
};

std::unique_ptr<LaunchObserver> makeChecker(const Launch& launch);
std::unique_ptr<LaunchObserver> makeProfiler(const Launch& launch);

/// Under the checker, each allocation has this many unused bytes on both sides, so that overruns reach no other.
constexpr size_t kGuardBytes = size_t{256} << 10;

SourceLine sourceOf(const Kernel& kernel, const Probe& probe);

}  // namespace moorea::engine
