#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "device/abi/compiler_protocol.h"
#include "runtime/packed_launch.h"

namespace moorea::runtime {

/// Watches the launches of one kernel. Once they have taken long enough to repay it, has the kernel compiled again in
/// the background for what they had in common, and from then on uses that code wherever it holds. Thread-safe.
class Specializer : public std::enable_shared_from_this<Specializer> {
 public:
  Specializer(device::Device& device, std::shared_ptr<device::Module> general, std::shared_ptr<const Binary> binary,
              size_t kernel);
  Specializer(const Specializer&) = delete;
  Specializer& operator=(const Specializer&) = delete;
  ~Specializer();

  void launch(device::Stream& stream, const PackedLaunch& launch, const device::Entry& general);

 private:
  enum class Policy : uint8_t { WhenHot, Always, Never };

  struct Code {
    Specialization known;
    std::unique_ptr<device::Module> module;
    const device::Entry* entry;
    Code* older = nullptr;
  };

  /// The launches of one group size that no Code has served.
  struct Trend {
    Specialization common;
    uint64_t launches = 0;
    uint64_t nanoseconds = 0;
    bool soughtInCache = false;
    bool notedAsWanted = false;
  };

  const KernelInfo& kernel() const { return binary_->info.kernels[kernel_]; }
  const device::Entry* findCode(const PackedLaunch& launch, bool large) const;
  const device::Entry& generalLargeEntry();
  CompileRequest requestFor(const Specialization& known) const;
  std::unique_ptr<Code> load(const Specialization& known, const CompileReply& reply) const;
  const device::Entry& add(std::unique_ptr<Code> code);

  void launchAndLearn(device::Stream& stream, const PackedLaunch& launch, bool large, const device::Entry& general);
  void learnFrom(const PackedLaunch& launch, bool large, uint64_t nanoseconds, bool isNew);
  Trend* trendOf(const PackedLaunch& launch, bool large);
  bool startCompiling(const Specialization& known);

  device::Device& device_;
  std::shared_ptr<device::Module> general_;
  std::shared_ptr<const Binary> binary_;
  size_t kernel_;
  Policy policy_;
  std::atomic<Code*> newest_{nullptr};  ///< A list that only grows, so that launches read it without a lock.

  std::atomic<bool> mayBeLong_{true};
  std::mutex trendsMutex_;
  std::vector<Trend> trends_;
  unsigned attempts_ = 0;

  std::mutex largeMutex_;
  std::unique_ptr<Code> generalLarge_;
};

}  // namespace moorea::runtime
