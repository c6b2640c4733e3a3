#include "device/host/machine.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <cstdio>
#include <limits>
#include <memory>
#include <optional>
#include <string_view>

#include "device/abi/environment.h"

namespace moorea::device {
namespace {

constexpr uint64_t kUnlimited = std::numeric_limits<uint64_t>::max();

// Only the start: the kernel takes milliseconds to write all of /proc/cpuinfo on a large machine.
std::string readStart(const std::string& path) {
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "re"), std::fclose);
  std::string text(1024, '\0');
  text.resize(file ? std::fread(text.data(), 1, text.size(), file.get()) : 0);
  return text;
}

std::optional<uint64_t> leadingNumber(std::string_view text) {
  uint64_t value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{}) return std::nullopt;
  return value;
}

std::string_view restOfLine(std::string_view text, std::string_view start) {
  const size_t found = text.find(start);
  if (found == std::string_view::npos) return {};
  text.remove_prefix(found + start.size());
  return text.substr(0, text.find('\n'));
}

std::string_view cpuInfo(std::string_view field) {
  static const std::string& text = *new std::string(readStart("/proc/cpuinfo"));
  return restOfLine(restOfLine(text, field), ": ");
}

// The least of `limitIn` over this process's control group and its ancestors, under cgroup v1 or v2.
template <class Limit>
uint64_t controlGroupLimit(std::string_view controller, Limit limitIn) {
  const std::string groups = concat('\n', readStart("/proc/self/cgroup"));
  std::string root = concat("/sys/fs/cgroup/", controller);
  std::string_view path = restOfLine(groups, concat(':', controller, ':'));
  if (path.empty()) path = restOfLine(restOfLine(groups, concat(':', controller, ',')), ":");
  if (path.empty()) {
    root = "/sys/fs/cgroup";
    path = restOfLine(groups, "\n0::");
  }
  uint64_t least = limitIn(root);
  for (; path.size() > 1 && path.starts_with('/'); path = path.substr(0, path.rfind('/')))
    least = std::min(least, limitIn(concat(root, path)));
  return least;
}

uint64_t coreQuota(const std::string& group) {
  std::string text = readStart(group + "/cpu.max");
  if (text.empty()) text = concat(readStart(group + "/cpu.cfs_quota_us"), ' ', readStart(group + "/cpu.cfs_period_us"));
  const auto quota = leadingNumber(text);
  const auto period = leadingNumber(restOfLine(text, " "));
  return quota && period.value_or(0) ? divideUp(*quota, *period) : kUnlimited;
}

uint64_t memoryQuota(const std::string& group) {
  return leadingNumber(readStart(group + "/memory.max") + readStart(group + "/memory.limit_in_bytes"))
      .value_or(kUnlimited);
}

uint32_t clockMegahertz() {
  const auto kilohertz = leadingNumber(readStart("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq"));
  return kilohertz ? *kilohertz / 1000 : leadingNumber(cpuInfo("cpu MHz")).value_or(0);
}

SimdLevel hardwareSimdLevel() {
  if (__builtin_cpu_supports("x86-64-v4")) return SimdLevel::Avx512;
  return __builtin_cpu_supports("x86-64-v3") ? SimdLevel::Avx2 : SimdLevel::Baseline;
}

}  // namespace

unsigned usableCores() {
  static const unsigned cores = [] {
    cpu_set_t allowed;
    const bool known = sched_getaffinity(getpid(), sizeof allowed, &allowed) == 0;
    const uint64_t count = known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return std::max<uint64_t>(1, std::min(count, controlGroupLimit("cpu", coreQuota)));
  }();
  return cores;
}

SimdLevel simdLevel() {
  static const SimdLevel level = [] {
    const std::string_view asked = setting("MOOREA_SIMD");
    if (asked == "baseline") return SimdLevel::Baseline;
    return std::min(hardwareSimdLevel(), asked == "avx2" ? SimdLevel::Avx2 : SimdLevel::Avx512);
  }();
  return level;
}

std::string processorName() { return std::string(cpuInfo("model name")); }

Capabilities hostCapabilities() {
  static const uint32_t megahertz = clockMegahertz();
  static const uint64_t memoryBytes =
      std::min<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), controlGroupLimit("memory", memoryQuota));
  // The third level that one core sees. sysconf() would give that of all the processor's dies together.
  static const uint64_t cacheBytes =
      std::max<uint64_t>(leadingNumber(readStart("/sys/devices/system/cpu/cpu0/cache/index3/size")).value_or(0) << 10,
                         std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L));
  return {.computeUnits = usableCores(),
          .clockMegahertz = megahertz,
          .memoryBytes = memoryBytes,
          .cacheBytes = cacheBytes,
          .cacheLineBytes = 64,
          .hostMemory = true};
}

uint64_t steadyNanoseconds() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace moorea::device
