#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory>

#include "device/abi/cpu_abi.h"
#include "device/cpu/solo_trial.h"
#include "device/cpu/variant_race.h"
#include "device/device.h"

namespace moorea::device {

struct NativeEntry final : Entry {
  explicit NativeEntry(std::vector<CpuKernelDescriptor> code) : variants(std::move(code)), race(variants.size()) {}

  std::vector<CpuKernelDescriptor> variants;
  mutable VariantRace race;
  mutable SoloTrial solo;
  /// From the latest launch; 0 before the first. It decides whether waking other cores would pay.
  mutable std::atomic<uint64_t> picosecondsPerItem{0};
};

/// A CPU executable, mapped into memory without a file, so that a noexec folder is no obstacle.
class NativeModule final : public Module {
 public:
  /// The addresses of program-scope variables, by symbol.
  using Variables = std::map<std::string, Address, std::less<>>;

  explicit NativeModule(const Binary& executable, const Variables& borrowed = {});

  std::unique_ptr<Module> loadSpecialized(const Binary& executable) override {
    return std::make_unique<NativeModule>(executable, variables_);
  }

  const Entry& entry(size_t kernel) override { return entries_.at(kernel); }

 private:
  struct Unmap {
    size_t bytes;
    void operator()(std::byte* start) const;
  };

  std::unique_ptr<std::byte, Unmap> image_;
  std::deque<NativeEntry> entries_;
  Variables variables_;
};

}  // namespace moorea::device
