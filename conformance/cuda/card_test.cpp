// What is particular to an NVIDIA card. The other conformance tests run on one under MOOREA_DEVICES=cpu,nvidia.
#include <dlfcn.h>

#include <algorithm>

#include "conformance/support/process.h"
#include "conformance/support/session.h"

namespace moorea::test {
namespace {

cl_device_id card() {
  cl_device_id device = nullptr;
  if (clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &device, nullptr) != CL_SUCCESS ||
      info<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_VENDOR_ID) != 0x10de)
    FAIL("there is no NVIDIA card");
  return device;
}

void expectToPass(const std::string& name, const Environment& changes = {}) {
  card();
  const Finished finished = runTestCase(name, changes);
  expect(finished.status == 0, finished.output + finished.errors);
}

TEST_CASE("Large transfers arrive whole at any size and alignment", "[.][card]") {
  const Session cl(card());
  const size_t size = GENERATE((2 << 20) - 1, 2 << 20, (37 << 20) + 12345);
  const auto bytes = tabulate<cl_uchar>(size + 3, [](size_t i) { return i * 2654435761U >> 13; });
  const Memory buffer = cl.buffer(size + 5);
  std::vector<cl_uchar> back(size + 3);
  std::copy_n(bytes.begin(), 3, back.begin());
  ok(clEnqueueWriteBuffer(cl.queue, buffer, CL_FALSE, 5, size, &bytes[3], 0, nullptr, nullptr));
  ok(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 5, size, &back[3], 0, nullptr, nullptr));
  expect(back == bytes, "the bytes have changed");
}

TEST_CASE("A range may have more rows of groups than a CUDA grid", "[.][card]") {
  Session cl(card());
  constexpr size_t kRows = 200'001;
  const Memory out = cl.zeros<cl_uint>(kRows);
  cl.run(cl.kernel(R"(
    kernel void k(global uint* out) { out[get_global_id(1)] = get_group_id(1) * 4 + get_local_size(1); })",
                   "-cl-std=CL3.0"),
         {1, kRows}, {1, 2}, out);
  expectSame(cl.download<cl_uint>(out),
             tabulate<cl_uint>(kRows, [](size_t row) { return row / 2 * 4 + (row + 1 == kRows ? 1 : 2); }));
}

TEST_CASE("A copy and a kernel pass a running kernel in another queue", "[.][card]") {
  Session cl(card());
  const Kernel wait = cl.kernel(R"(
    kernel void k(volatile global int* flags) {
      flags[0] = 1;
      for (int tries = 0; tries < 30000000 && !flags[1]; ++tries) continue;
      flags[2] = flags[1];
    })");
  const Kernel release = cl.kernel("kernel void k(volatile global int* flags) { flags[1] = 7; }");
  const Memory flags = cl.zeros<int>(3);
  const Queue other(create(clCreateCommandQueue, cl.context, cl.device, 0));
  const size_t one = 1;
  cl.run(release, {1}, {}, cl.zeros<int>(3));
  setArguments(wait, {flags});
  ok(clEnqueueNDRangeKernel(other, wait, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
  ok(clFlush(other));
  while (cl.download<int>(flags)[0] == 0) continue;
  cl.run(release, {1}, {}, flags);
  ok(clFinish(other));
  expectSame(cl.download<int>(flags), {1, 7, 7});
}

TEST_CASE("The application's CUDA context stays current, and may be reset", "[.][card]") {
  Session cl(card());
  void* library = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto call = [&](const char* name, auto... arguments) {
    REQUIRE(reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(library, name))(arguments...) == 0);
  };
  void* own = nullptr;
  call("cuDevicePrimaryCtxRetain", &own, 0);
  call("cuCtxSetCurrent", own);
  const Kernel kernel = cl.kernel("kernel void k(global int* out) { ++*out; }");
  const Memory out = cl.zeros<int>(1);
  cl.run(kernel, {1}, {}, out);
  void* current = nullptr;
  call("cuCtxGetCurrent", &current);
  CHECK(current == own);

  call("cuDevicePrimaryCtxReset_v2", 0);
  cl.run(kernel, {1}, {}, out);
  expectSame(cl.download<int>(out), {2});
}

TEST_CASE("card: one buffer as two arguments", "[.]") {
  Session cl(card());
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global const int* in, global int* out, int n) {
      for (int i = 1; i < n; ++i) out[i] = in[i - 1] + 1;
    })");
  const Memory first = cl.zeros<int>(5);
  const Memory second = cl.zeros<int>(5);
  cl.run(kernel, {1}, {}, first, second, 4);
  cl.run(kernel, {1}, {}, first, first, 4);
  expectSame(cl.download<int>(second), {0, 1, 1, 1, 0});
  expectSame(cl.download<int>(first), {0, 1, 2, 3, 0});
}

TEST_CASE("Specialised code is used only where its assumptions hold", "[.][card]") {
  expectToPass("card: one buffer as two arguments", {"MOOREA_SPECIALIZE=always"});
}

TEST_CASE("card: a wild store", "[.]") {
  Session cl(card());
  const Kernel kernel = cl.kernel("kernel void k(global int* out) { out[1L << 40] = 1; }");
  const Memory out = cl.zeros<int>(1);
  setArguments(kernel, {out});
  expectStatus(cl.tryLaunch(kernel, {1}), CL_OUT_OF_RESOURCES);
  expectContains(cl.takeMessages(), "illegal memory access");
}

// In a process of its own, which loses the card.
TEST_CASE("A fault fails the kernel's event, with the reason", "[.][card]") { expectToPass("card: a wild store"); }

}  // namespace
}  // namespace moorea::test
