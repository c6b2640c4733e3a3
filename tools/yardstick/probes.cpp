#include "tools/yardstick/probes.h"

#include "tools/yardstick/timing.h"

#include <cstdio>
#include <numeric>
#include <stdexcept>

namespace {

void print(const char* name, double ms, size_t bytes) {
  if (bytes)
    std::printf("%s\t%.4f\t%.2f\tok\n", name, ms * 1e3, bytes / ms / 1e6);
  else
    std::printf("%s\t%.4f\t-\tok\n", name, ms * 1e3);
}

}  // namespace

Words ascending(size_t bytes) {
  Words words(bytes / sizeof(cl_uint));
  std::iota(words.begin(), words.end(), 1);
  return words;
}

Buffer upload(const Device& device, const Words& words) {
  Buffer buffer = device.createBuffer(words.size() * sizeof(cl_uint));
  device.write(buffer, words.data(), words.size() * sizeof(cl_uint));
  return buffer;
}

void expectEqual(const Words& actual, const Words& expected) {
  if (actual != expected) throw std::runtime_error("wrong result");
}

void expectContents(const Device& device, const Buffer& buffer, const Words& expected) {
  Words actual(expected.size());
  device.read(buffer, actual.data(), actual.size() * sizeof(cl_uint));
  expectEqual(actual, expected);
}

void enqueue(cl_command_queue queue, const Kernel& kernel, size_t items, cl_event after, cl_event* done) {
  CL_CALL(clEnqueueNDRangeKernel, queue, kernel.get(), 1, nullptr, &items, &items, after ? 1 : 0,
          after ? &after : nullptr, done);
}

bool runProbes(std::span<const Probe> probes, const Options& options) {
  const Stopwatch watch;
  const Device device(options.device);
  const double startupMs = watch.elapsedMs();

  std::printf("# %s\n# probe\tus\tGB/s\tverdict\n", device.name().c_str());
  print("startup", startupMs, 0);
  bool passed = true;
  for (const Probe& probe : probes) {
    if (std::string_view(probe.name).find(options.only) == std::string::npos) continue;
    std::fflush(stdout);
    try {
      print(probe.name, probe.measure(device, options.budgetMs), probe.bytes);
    } catch (const std::exception& error) {
      std::printf("%s\t-\t-\tFAIL: %s\n", probe.name, error.what());
      passed = false;
    }
  }
  return passed;
}
