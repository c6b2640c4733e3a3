// What is particular to AMD cards. It holds for a real one as well as for the stand-in.
#include <algorithm>

#include "conformance/api/waiting.h"
#include "conformance/support/process.h"

namespace moorea::test {
namespace {

TEST_CASE("The card has its own memory and true figures, and passes its self-test") {
  const Session cl;
  CHECK(cl.deviceInfo<std::string>(CL_DEVICE_NAME).find("software") == std::string::npos);
  CHECK(cl.deviceInfo<cl_bool>(CL_DEVICE_AVAILABLE));
  CHECK(!cl.deviceInfo<cl_bool>(CL_DEVICE_HOST_UNIFIED_MEMORY));
  CHECK(cl.deviceInfo<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) >= 256 << 20);
}

TEST_CASE("A card that computes wrongly is not listed, and the command says why", "[stand-in]") {
  const Finished listing = runCommand({buildPath("bin/moorea"), "devices"}, {"STAND_IN=broken"});
  expectContains(listing.output.substr(listing.output.find("Not listed")), "failed its self-test: work-item 0 gave");
}

TEST_CASE("Transfers larger than the staging memory arrive whole") {
  const Session cl;
  const auto values = tabulate<cl_uint>((19 << 18) + 3, [](size_t i) { return i * 2654435761U; });
  const Memory buffer = cl.buffer(values.size() * sizeof(cl_uint));
  ok(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 0, values.size() * sizeof(cl_uint), values.data(), 0, nullptr,
                          nullptr));
  CHECK(cl.download<cl_uint>(buffer) == values);
}

TEST_CASE("Private memory grows with what kernels need") {
  Session cl;
  const Memory out = cl.upload<int>({3});
  for (const int count : {100, 1000, 30000, 100}) {
    const Kernel kernel = cl.kernel(R"(kernel void k(global int* out, int at) {
        volatile int table[COUNT];
        for (int i = 0; i < COUNT; i += 10) table[i] = i;
        *out = table[at]; })",
                                    "-DCOUNT=" + std::to_string(count));
    cl.run(kernel, {1}, {}, out, count - 10);
    expectSame(cl.download<int>(out), {count - 10});
  }
}

TEST_CASE("A kernel's times lie between its enqueueing and its end") {
  const Session cl(testDevice(), CL_QUEUE_PROFILING_ENABLE);
  const Kernel kernel = cl.kernel(kStepSource);
  const Memory state = cl.zeros<cl_uint>(64);
  setArguments(kernel, {state, 1U});
  const Event event = enqueueGroup(cl.queue, kernel, 64);
  ok(clFinish(cl.queue));
  cl_ulong now = 0;
  ok(clGetHostTimer(cl.device, &now));
  const auto time = [&](cl_profiling_info name) { return info<cl_ulong>(clGetEventProfilingInfo, event, name); };
  CHECK(time(CL_PROFILING_COMMAND_START) < time(CL_PROFILING_COMMAND_END));
  CHECK(time(CL_PROFILING_COMMAND_END) <= now);
}

TEST_CASE("A trap fails its event, and the card goes on") {
  Session cl;
  const Memory state = cl.zeros<cl_uint>(1);
  expectStatus(cl.tryLaunch(cl.kernel("kernel void k() { __builtin_trap(); }"), {1}), CL_OUT_OF_RESOURCES);
  expectContains(cl.takeMessages(), "the card stopped a kernel");
  cl.run(cl.kernel(kStepSource), {1}, {}, state, 6U);
  expectSame(cl.download<cl_uint>(state), {6});
}

TEST_CASE("Launches that go to the card together keep their order and their arguments") {
  Session cl;
  const Memory state = cl.zeros<cl_uint>(1);
  const Kernel kernel = cl.kernel("kernel void k(global uint* state, uint step) { *state = *state * 31 + step; }");
  cl_uint expected = 0;
  for (cl_uint step = 0; step < 1000; ++step) {
    setArguments(kernel, {state, step});
    const size_t one = 1;
    ok(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr));
    expected = expected * 31 + step;
  }
  expectSame(cl.download<cl_uint>(state), {expected});
}

TEST_CASE("child: memory fault", "[.]") {
  Session cl;
  const Kernel kernel = cl.kernel("kernel void k(ulong address) { *(global int*)address = 1; }");
  setArguments(kernel, {cl_ulong{0x7000}});
  for (int attempt = 0; attempt < 2; ++attempt) {
    expectStatus(cl.tryLaunch(kernel, {1}), CL_OUT_OF_RESOURCES);
    expectContains(cl.takeMessages(), "address 0x7000");
  }
}

TEST_CASE("A memory fault fails its event and later ones, and the process lives") {
  const Finished child = runTestCase("child: memory fault");
  expect(child.status == 0, child.output + child.errors);
}

}  // namespace
}  // namespace moorea::test
