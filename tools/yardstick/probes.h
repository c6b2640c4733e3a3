// What the probes of host-side calls share.
#pragma once

#include "tools/yardstick/commands.h"
#include "tools/yardstick/device.h"

#include <span>

using Words = std::vector<cl_uint>;

Words ascending(size_t bytes);
Buffer upload(const Device& device, const Words& words);
void expectEqual(const Words& actual, const Words& expected);
void expectContents(const Device& device, const Buffer& buffer, const Words& expected);

// Launches one group.
void enqueue(cl_command_queue queue, const Kernel& kernel, size_t items, cl_event after = nullptr,
             cl_event* done = nullptr);

// A small kernel whose result depends on the number and order of its launches.
class Stepper {
 public:
  static constexpr size_t items = 64;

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
    countLaunch();
  }

  const Kernel& kernel() const { return kernel_; }
  void countLaunch() { expected_ = expected_ * 31u + step_; }

  void verify() const { expectContents(device_, state_, Words(items, expected_)); }

 private:
  const Device& device_;
  Buffer state_;
  Kernel kernel_;
  cl_uint step_ = 0;
  cl_uint expected_ = 0;
};

struct Probe {
  const char* name;
  double (*measure)(const Device&, double budgetMs);  // Returns milliseconds per operation.
  size_t bytes;                                       // Non-zero if bandwidth is worth reporting.
};

// Prints a table of the probes, which follow the time that opening the device took. Returns whether none failed.
bool runProbes(std::span<const Probe> probes, const Options& options);
