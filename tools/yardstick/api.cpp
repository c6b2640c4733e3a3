// "yardstick api": the cost of host-side OpenCL calls. Probes that move data verify it afterwards.
#include "tools/yardstick/probes.h"
#include "tools/yardstick/timing.h"

namespace {

constexpr size_t smallBytes = size_t{1} << 20;
constexpr size_t bulkBytes = size_t{64} << 20;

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

}  // namespace

bool runApiProbes(const Options& options) { return runProbes(probes, options); }
