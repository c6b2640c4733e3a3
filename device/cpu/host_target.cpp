#include "device/cpu/host_target.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "device/host/machine.h"

namespace moorea::device {
namespace {

// Indexed by SimdLevel. Each includes those before it.
constexpr std::array<std::string_view, 3> kLevels{"x86-64", "x86-64-v3", "x86-64-v4"};

Target detectTarget() {
  Target target{Architecture::Cpu, std::string(kLevels[static_cast<size_t>(simdLevel())]), {}};
  if (simdLevel() != SimdLevel::Avx512) return target;
  // The later additions that LLVM selects by itself from portable IR.
  const std::pair<const char*, bool> additions[] = {
      {"+avx512vbmi", __builtin_cpu_supports("avx512vbmi")},
      {"+avx512vbmi2", __builtin_cpu_supports("avx512vbmi2")},
      {"+avx512vnni", __builtin_cpu_supports("avx512vnni")},
      {"+avx512bitalg", __builtin_cpu_supports("avx512bitalg")},
      {"+avx512vpopcntdq", __builtin_cpu_supports("avx512vpopcntdq")},
      {"+gfni", __builtin_cpu_supports("gfni")},
  };
  for (const auto& [name, present] : additions)
    if (present) target.features.emplace_back(name);
  return target;
}

}  // namespace

const Target& hostTarget() {
  static const Target& target = *new Target(detectTarget());
  return target;
}

bool hostRuns(const Target& target) {
  const Target& host = hostTarget();
  const auto hostHas = [&](const std::string& feature) { return std::ranges::count(host.features, feature) > 0; };
  return target.architecture == Architecture::Cpu &&
         std::ranges::find(kLevels, target.processor) <= std::ranges::find(kLevels, host.processor) &&
         std::ranges::all_of(target.features, hostHas);
}

}  // namespace moorea::device
