// "yardstick api": the cost of host-side OpenCL calls. Probes that move data verify it afterwards.
#include "tools/yardstick/commands.h"
#include "tools/yardstick/device.h"
#include "tools/yardstick/timing.h"

#include <cstdio>
#include <numeric>
#include <stdexcept>

namespace {

constexpr size_t smallBytes = size_t{1} << 20;
constexpr size_t bulkBytes = size_t{64} << 20;

using Words = std::vector<cl_uint>;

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

void enqueue(cl_command_queue queue, const Kernel& kernel, size_t items, cl_event after = nullptr,
             cl_event* done = nullptr) {
  CL_CALL(clEnqueueNDRangeKernel, queue, kernel.get(), 1, nullptr, &items, &items, after ? 1 : 0,
          after ? &after : nullptr, done);
}

// A small kernel whose result depends on the number and order of its launches.
class Stepper {
 public:
  explicit Stepper(const Device& device)
      : device_(device),
        state_(upload(device, Words(items))),
        kernel_(device.buildKernel("__kernel void advance(__global uint *state, uint step) {\n"
                                   "  size_t id = get_global_id(0);\n"
                                   "  state[id] = state[id] * 31u + step;\n"
                                   "}\n",
                                   "advance")) {
    setArgument(kernel_, 0, state_);
    setStep(1);
    launch(device.queue());  // Some drivers compile at the first launch.
    device.finish();
  }

  void setStep(cl_uint step) {
    step_ = step;
    setArgument(kernel_, 1, sizeof step, &step);
  }

  void launch(cl_command_queue queue, cl_event after = nullptr, cl_event* done = nullptr) {
    enqueue(queue, kernel_, items, after, done);
    expected_ = expected_ * 31u + step_;
  }

  void verify() const { expectContents(device_, state_, Words(items, expected_)); }

 private:
  static constexpr size_t items = 64;

  const Device& device_;
  Buffer state_;
  Kernel kernel_;
  cl_uint step_ = 0;
  cl_uint expected_ = 0;
};

// Each probe returns milliseconds per operation.

double emptyRoundTrip(const Device& device, double budgetMs) {
  const Kernel kernel = device.buildKernel("__kernel void empty(void) {}", "empty");
  const auto roundTrip = [&] {
    enqueue(device.queue(), kernel, 1);
    device.finish();
  };
  roundTrip();
  return medianMs(budgetMs, roundTrip);
}

double backToBackLaunch(const Device& device, double budgetMs) {
  constexpr int launches = 10000;
  Stepper stepper(device);
  const double ms = medianMs(budgetMs, [&] {
    for (int i = 0; i < launches; ++i) stepper.launch(device.queue());
    device.finish();
  });
  stepper.verify();
  return ms / launches;
}

double eventChainLink(const Device& device, double budgetMs) {
  constexpr cl_uint links = 1000;
  Stepper stepper(device);
  const Queue queues[] = {device.createQueue(), device.createQueue()};
  const double ms = medianMs(budgetMs, [&] {
    Event previous;
    for (cl_uint link = 0; link < links; ++link) {
      const cl_command_queue queue = queues[link % 2].get();
      cl_event done = nullptr;
      stepper.setStep(link);
      stepper.launch(queue, previous.get(), &done);
      previous.reset(done);
      CL_CALL(clFlush, queue);  // Required before another queue may wait for the event.
    }
    const cl_event last = previous.get();
    CL_CALL(clWaitForEvents, 1, &last);
  });
  stepper.verify();
  return ms / links;
}

double setKernelArg(const Device& device, double budgetMs) {
  constexpr cl_uint calls = 1000;
  Stepper stepper(device);
  const double ms = medianMs(budgetMs, [&] {
    for (cl_uint call = 0; call < calls; ++call) stepper.setStep(call);
  });
  stepper.launch(device.queue());
  stepper.verify();
  return ms / calls;
}

double bufferCreateRelease(const Device& device, double budgetMs) {
  constexpr int buffers = 100;
  const double ms = medianMs(budgetMs, [&] {
    for (int i = 0; i < buffers; ++i) device.createBuffer(smallBytes);
  });
  return ms / buffers;
}

double mapUnmap(const Device& device, double budgetMs) {
  Words expected = ascending(smallBytes);
  const Buffer buffer = upload(device, expected);
  const double ms = medianMs(budgetMs, [&] {
    cl_int status;
    void* mapped = clEnqueueMapBuffer(device.queue(), buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, smallBytes,
                                      0, nullptr, nullptr, &status);
    check(status, "clEnqueueMapBuffer");
    ++*static_cast<cl_uint*>(mapped);
    ++expected[0];
    CL_CALL(clEnqueueUnmapMemObject, device.queue(), buffer.get(), mapped, 0, nullptr, nullptr);
    device.finish();
  });
  expectContents(device, buffer, expected);
  return ms;
}

template <size_t bytes>
double blockingRead(const Device& device, double budgetMs) {
  const Words words = ascending(bytes);
  const Buffer buffer = upload(device, words);
  Words received(words.size());
  const double ms = medianMs(budgetMs, [&] { device.read(buffer, received.data(), bytes); });
  expectEqual(received, words);
  return ms;
}

double bulkWrite(const Device& device, double budgetMs) {
  const Words words = ascending(bulkBytes);
  const Buffer buffer = upload(device, Words(words.size()));
  const double ms = medianMs(budgetMs, [&] { device.write(buffer, words.data(), bulkBytes); });
  expectContents(device, buffer, words);
  return ms;
}

double bulkCopy(const Device& device, double budgetMs) {
  const Words words = ascending(bulkBytes);
  const Buffer from = upload(device, words), to = upload(device, Words(words.size()));
  const double ms = medianMs(budgetMs, [&] {
    CL_CALL(clEnqueueCopyBuffer, device.queue(), from.get(), to.get(), 0, 0, bulkBytes, 0, nullptr, nullptr);
    device.finish();
  });
  expectContents(device, to, words);
  return ms;
}

double bulkFill(const Device& device, double budgetMs) {
  const Buffer buffer = upload(device, ascending(bulkBytes));
  cl_uint pattern = 0x12345678;
  const double ms = medianMs(budgetMs, [&] {
    ++pattern;
    CL_CALL(clEnqueueFillBuffer, device.queue(), buffer.get(), &pattern, sizeof pattern, 0, bulkBytes, 0, nullptr,
            nullptr);
    device.finish();
  });
  expectContents(device, buffer, Words(bulkBytes / sizeof pattern, pattern));
  return ms;
}

struct Probe {
  const char* name;
  double (*measure)(const Device&, double budgetMs);
  size_t bytes;  // Non-zero if bandwidth is worth reporting.
};

constexpr Probe probes[] = {
    {"empty_round_trip", emptyRoundTrip, 0},
    {"back_to_back_launch", backToBackLaunch, 0},
    {"read_4B", blockingRead<4>, 0},
    {"write_64MiB", bulkWrite, bulkBytes},
    {"read_64MiB", blockingRead<bulkBytes>, bulkBytes},
    {"copy_64MiB", bulkCopy, bulkBytes},
    {"fill_64MiB", bulkFill, bulkBytes},
    {"buffer_create_release", bufferCreateRelease, 0},
    {"set_kernel_arg", setKernelArg, 0},
    {"map_unmap", mapUnmap, 0},
    {"event_chain_link", eventChainLink, 0},
};

void print(const char* name, double ms, size_t bytes) {
  if (bytes)
    std::printf("%s\t%.4f\t%.2f\tok\n", name, ms * 1e3, bytes / ms / 1e6);
  else
    std::printf("%s\t%.4f\t-\tok\n", name, ms * 1e3);
}

}  // namespace

bool runApiProbes(const Options& options) {
  const Stopwatch watch;
  const Device device(options.device);
  const double startupMs = watch.elapsedMs();

  std::printf("# %s\n# probe\tus\tGB/s\tverdict\n", device.name().c_str());
  print("startup", startupMs, 0);
  bool passed = true;
  for (const Probe& probe : probes) {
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
