// "yardstick commands": the commands that the API probes leave out, on little data and on much.
#include "tools/yardstick/probes.h"
#include "tools/yardstick/timing.h"

#include <CL/cl_ext.h>
#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <numeric>
#include <stdexcept>

namespace {

constexpr size_t little = 64, much = 2048;  // Sides of squares of words.
constexpr size_t word = sizeof(cl_uint);

// The right half of each row, with zeros to its left.
Words rightHalf(Words square, size_t side) {
  for (size_t row = 0; row < side; ++row) std::fill_n(&square[row * side], side / 2, 0);
  return square;
}

template <size_t side, bool toHost>
double rectangle(const Device& device, double budgetMs) {
  const Words words = ascending(side * side * word);
  Words received(words.size());
  const Buffer from = upload(device, words), to = upload(device, received);
  const size_t pitch = side * word, origin[] = {pitch / 2, 0, 0}, region[] = {pitch / 2, side, 1};
  const double ms = medianMs(budgetMs, [&] {
    if (toHost)
      CL_CALL(clEnqueueReadBufferRect, device.queue(), from.get(), CL_FALSE, origin, origin, region, pitch, 0, pitch, 0,
              received.data(), 0, nullptr, nullptr);
    else
      CL_CALL(clEnqueueCopyBufferRect, device.queue(), from.get(), to.get(), origin, origin, region, pitch, 0, pitch, 0,
              0, nullptr, nullptr);
    device.finish();
  });
  if (!toHost) device.read(to, received.data(), words.size() * word);
  expectEqual(received, rightHalf(words, side));
  return ms;
}

template <size_t side, size_t patternWords>
double fill(const Device& device, double budgetMs) {
  const Words pattern = ascending(patternWords * word);
  Words expected(side * side);
  const Buffer buffer = upload(device, expected);
  const double ms = medianMs(budgetMs, [&] {
    CL_CALL(clEnqueueFillBuffer, device.queue(), buffer.get(), pattern.data(), patternWords * word, 0,
            expected.size() * word, 0, nullptr, nullptr);
    device.finish();
  });
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = pattern[i % patternWords];
  expectContents(device, buffer, expected);
  return ms;
}

Buffer squareImage(const Device& device, size_t side) {
  return device.createImage({{CL_RGBA, CL_UNSIGNED_INT8}, {side, side}}, side * side * word, CL_MEM_READ_WRITE);
}

template <size_t side>
double fillImage(const Device& device, double budgetMs) {
  const Buffer image = squareImage(device, side);
  const cl_uint color[] = {1, 2, 3, 4};
  const size_t origin[3] = {}, region[] = {side, side, 1};
  const double ms = medianMs(budgetMs, [&] {
    CL_CALL(clEnqueueFillImage, device.queue(), image.get(), color, origin, region, 0, nullptr, nullptr);
    device.finish();
  });
  Words received(side * side);
  device.readImage(image, received.data());
  expectEqual(received, Words(received.size(), 0x04030201));
  return ms;
}

template <size_t side>
double imageRoundTrip(const Device& device, double budgetMs) {
  const Buffer image = squareImage(device, side);
  const Words words = ascending(side * side * word);
  Words received(words.size());
  const double ms = medianMs(budgetMs, [&] {
    device.writeImage(image, words.data());
    device.readImage(image, received.data());
  });
  expectEqual(received, words);
  return ms;
}

constexpr const char* doubling = "kernel void twice(global uint* x) { x[get_global_id(0)] *= 2; }";

// The host writes the first word, a kernel doubles them all, and the host reads it.
template <size_t side, bool shared>
double mapAroundKernel(const Device& device, double budgetMs) {
  const size_t count = side * side;
  const Kernel kernel = device.buildKernel(doubling, "twice");
  const Buffer buffer = shared ? Buffer() : device.createBuffer(count * word);
  const auto release = [&](void* memory) { clSVMFree(device.context(), memory); };
  const std::unique_ptr<void, decltype(release)> memory(
      shared ? clSVMAlloc(device.context(), CL_MEM_READ_WRITE, count * word, 0) : nullptr, release);
  shared ? CL_CALL(clSetKernelArgSVMPointer, kernel.get(), 0, memory.get()) : setArgument(kernel, 0, buffer);

  const auto exchangeFirst = [&](cl_uint value) {
    constexpr cl_map_flags flags = CL_MAP_READ | CL_MAP_WRITE;
    cl_int status;
    void* mapped = memory.get();
    if (shared)
      status = clEnqueueSVMMap(device.queue(), CL_TRUE, flags, mapped, count * word, 0, nullptr, nullptr);
    else
      mapped = clEnqueueMapBuffer(device.queue(), buffer.get(), CL_TRUE, flags, 0, count * word, 0, nullptr, nullptr,
                                  &status);
    check(status, "mapping");
    std::swap(*static_cast<cl_uint*>(mapped), value);
    check(shared ? clEnqueueSVMUnmap(device.queue(), mapped, 0, nullptr, nullptr)
                 : clEnqueueUnmapMemObject(device.queue(), buffer.get(), mapped, 0, nullptr, nullptr),
          "unmapping");
    return value;
  };
  exchangeFirst(21);
  const double ms = medianMs(budgetMs, [&] {
    CL_CALL(clEnqueueNDRangeKernel, device.queue(), kernel.get(), 1, nullptr, &count, nullptr, 0, nullptr, nullptr);
    expectEqual({exchangeFirst(21)}, {42});
  });
  device.finish();
  return ms;
}

// Sixteen launches of one group each, which only the queue can spread over the cores.
template <cl_uint rounds>
double outOfOrder(const Device& device, double budgetMs) {
  constexpr size_t items = 64;
  const Queue queue = device.createQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  const Kernel kernel = device.buildKernel(R"(kernel void churn(global uint* out, uint rounds) {
    uint x = get_global_id(0);
    for (uint round = 0; round < rounds; round++) x = (x ^ x >> 7) * 69069 + round;
    out[get_global_id(0)] = x;
  })",
                                           "churn");
  const cl_uint argument = rounds;
  setArgument(kernel, 1, sizeof argument, &argument);
  std::vector<Buffer> outputs(16);
  for (Buffer& output : outputs) output = device.createBuffer(items * word);
  const double ms = medianMs(budgetMs, [&] {
    for (const Buffer& output : outputs) {
      setArgument(kernel, 0, output);
      enqueue(queue.get(), kernel, items);
    }
    CL_CALL(clFinish, queue.get());
  });
  Words expected(items);
  std::iota(expected.begin(), expected.end(), 0);
  for (cl_uint& x : expected)
    for (cl_uint round = 0; round < rounds; ++round) x = (x ^ x >> 7) * 69069 + round;
  for (const Buffer& output : outputs) expectContents(device, output, expected);
  return ms;
}

double launchAndCallback(const Device& device, double budgetMs) {
  Stepper stepper(device);
  const auto raise = [](cl_event, cl_int, void* flag) { *static_cast<std::atomic<bool>*>(flag) = true; };
  const double ms = medianMs(budgetMs, [&] {
    cl_event done = nullptr;
    stepper.launch(device.queue(), nullptr, &done);
    const Event owner(done);
    std::atomic<bool> called = false;
    CL_CALL(clSetEventCallback, done, CL_COMPLETE, raise, &called);
    CL_CALL(clFlush, device.queue());
    while (!called) continue;
  });
  stepper.verify();
  return ms;
}

template <int launches>
double commandBufferReplay(const Device& device, double budgetMs) {
#define FUNCTION(name) reinterpret_cast<decltype(&(name))>(device.extensionFunction(#name))
  const auto replay = FUNCTION(clEnqueueCommandBufferKHR);
  Stepper stepper(device);
  cl_command_queue queue = device.queue();
  cl_int status;
  const std::unique_ptr<std::remove_pointer_t<cl_command_buffer_khr>, decltype(&clReleaseCommandBufferKHR)> buffer(
      FUNCTION(clCreateCommandBufferKHR)(1, &queue, nullptr, &status), FUNCTION(clReleaseCommandBufferKHR));
  check(status, "clCreateCommandBufferKHR");
  for (int i = 0; i < launches; ++i)
    CL_CALL(FUNCTION(clCommandNDRangeKernelKHR), buffer.get(), nullptr, nullptr, stepper.kernel().get(), 1, nullptr,
            &Stepper::items, &Stepper::items, 0, nullptr, nullptr, nullptr);
  CL_CALL(FUNCTION(clFinalizeCommandBufferKHR), buffer.get());
#undef FUNCTION
  const double ms = medianMs(budgetMs, [&] {
    CL_CALL(replay, 0, nullptr, buffer.get(), 0, nullptr, nullptr);
    device.finish();
    for (int i = 0; i < launches; ++i) stepper.countLaunch();
  });
  stepper.verify();
  return ms;
}

// Sends standard output to a file for as long as it lives.
class Diversion {
 public:
  Diversion() { dup2(fileno(file_), STDOUT_FILENO); }
  ~Diversion() {
    dup2(saved_, STDOUT_FILENO);
    close(saved_);
    std::fclose(file_);
  }

  // How many bytes have been written since the last call.
  size_t take() const {
    std::fflush(stdout);
    const off_t bytes = lseek(STDOUT_FILENO, 0, SEEK_CUR);
    lseek(STDOUT_FILENO, 0, SEEK_SET);
    return bytes;
  }

 private:
  std::FILE* file_ = std::tmpfile();
  int saved_ = dup(STDOUT_FILENO);
};

template <size_t lines>
double printLines(const Device& device, double budgetMs) {
  const Kernel kernel = device.buildKernel(
      R"(kernel void say(void) { int i = get_global_id(0); printf("item %5d: %9.2f\n", i, i * 0.25f); })", "say");
  const Diversion output;
  return medianMs(budgetMs, [&] {
    const size_t items = lines;
    CL_CALL(clEnqueueNDRangeKernel, device.queue(), kernel.get(), 1, nullptr, &items, nullptr, 0, nullptr, nullptr);
    device.finish();
    if (output.take() != lines * std::string_view("item     0:      0.00\n").size())
      throw std::runtime_error("wrong amount of text");
  });
}

constexpr Probe probes[] = {
    {"copy_rect_8KiB", rectangle<little, false>},
    {"copy_rect_8MiB", rectangle<much, false>},
    {"read_rect_8KiB", rectangle<little, true>},
    {"read_rect_8MiB", rectangle<much, true>},
    {"fill_16KiB", fill<little, 1>},
    {"fill_16MiB", fill<much, 1>},
    {"fill_long_pattern_16KiB", fill<little, 32>},
    {"fill_long_pattern_16MiB", fill<much, 32>},
    {"fill_image_16KiB", fillImage<little>},
    {"fill_image_16MiB", fillImage<much>},
    {"image_write_read_16KiB", imageRoundTrip<little>},
    {"image_write_read_16MiB", imageRoundTrip<much>},
    {"map_and_kernel_16KiB", mapAroundKernel<little, false>},
    {"map_and_kernel_16MiB", mapAroundKernel<much, false>},
    {"svm_and_kernel_16KiB", mapAroundKernel<little, true>},
    {"svm_and_kernel_16MiB", mapAroundKernel<much, true>},
    {"out_of_order_short", outOfOrder<10>},
    {"out_of_order_long", outOfOrder<20000>},
    {"launch_and_callback", launchAndCallback},
    {"replay_4_launches", commandBufferReplay<4>},
    {"replay_200_launches", commandBufferReplay<200>},
    {"printf_1_line", printLines<1>},
    {"printf_4096_lines", printLines<4096>},
};

}  // namespace

bool runCommandProbes(const Options& options) { return runProbes(probes, options); }
