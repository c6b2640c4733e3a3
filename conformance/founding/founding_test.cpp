// The six faults of other drivers that this one exists to get right.
#include <CL/cl_ext.h>

#include "conformance/support/process.h"
#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

bool isNvidia(const Session& cl) { return cl.deviceInfo<cl_uint>(CL_DEVICE_VENDOR_ID) == 0x10de; }

TEST_CASE("sizeof gives an array's size in every address space") {
  Session cl;
  const Memory out = cl.zeros<cl_uint>(5);
  cl.run(cl.kernel(R"(
    constant short table[7] = {1};
    kernel void k(global uint* out) {
      local uchar tile[256];
      local float3 grid[4][5];
      char own[33];
      global int (*rows)[9] = 0;
      out[0] = sizeof(tile); out[1] = sizeof(grid); out[2] = sizeof(own); out[3] = sizeof(table);
      out[4] = sizeof(*rows);
    })"),
         {1}, {1}, out);
  expectSame(cl.download<cl_uint>(out), {256, 320, 33, 14, 36});
}

TEST_CASE("Small types are packed in local memory", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global uint* out) {
      local uchar tile[256] __attribute__((aligned(4)));
      uint id = get_local_id(0);
      for (uint i = id; i < 256; i += 64) tile[i] = i;
      barrier(CLK_LOCAL_MEM_FENCE);
      out[id] = as_uint(vload4(id, tile));
    })");
  CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE) == 256);
  const Memory out = cl.zeros<cl_uchar>(256);
  cl.run(kernel, {64}, {64}, out);
  expectSame(cl.download<cl_uchar>(out), tabulate<cl_uchar>(256, [](size_t i) { return i; }));
}

TEST_CASE("printf handles sizes, vectors and strings under cl_amd_printf", "[kernel]") {
  Session cl;
  CHECK(cl.hasExtension("cl_amd_printf"));
  const Kernel kernel = cl.kernel(R"(
    #pragma OPENCL EXTENSION cl_amd_printf : enable
    kernel void k(int flag) {
      local uchar tile[256];
      printf("%d %d\n", sizeof(tile), (int)sizeof(tile));
      printf("%.1v4hlf %v2hhx %s %5s\n", (float4)(1, 2, 3, 4.5f), (uchar2)(10, 255), "text", flag ? "yes" : "no");
    })");
  CHECK(captureOutput([&] { cl.run(kernel, {1}, {1}, 1); }) == "256 256\n1.0,2.0,3.0,4.5 a,ff text   yes\n");
}

TEST_CASE("An empty printf format harms nothing", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global int* out, int step) {
      int before = get_global_id(0) * step;
      printf("");
      out[get_global_id(0)] = before + 1;
    })",
                                  GENERATE("", "-cl-opt-disable"));
  const Memory out = cl.zeros<int>(256);
  CHECK(captureOutput([&] { cl.run(kernel, {256}, {}, out, 5); }).empty());
  expectSame(cl.download<int>(out), tabulate<int>(256, [](size_t i) { return 5 * i + 1; }));
}

TEST_CASE("Arguments passed by value arrive intact in any order") {
  struct Four {
    float a, b, c, d;
  };
  struct Odd {
    cl_uchar bytes[3];
  };
  const Four four{1, 2, 3, 4};
  const cl_float4 vector{{5, 6, 7, 8}};
  const cl_char tiny = 9;
  const Odd odd{{10, 11, 12}};
  const cl_double wide = 13;
  const cl_float16 matrix{{14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29}};
  const std::pair<const char*, Argument> parameters[] = {{"Four four", four},   {"float4 vector", vector},
                                                         {"char tiny", tiny},   {"Odd odd", odd},
                                                         {"double wide", wide}, {"float16 matrix", matrix}};

  // Each row is a rotation of the first, whose steps all differ: so each parameter directly follows every other once.
  static constexpr size_t kOrder[] = {0, 1, 5, 2, 4, 3};
  const size_t rotation = GENERATE(range<size_t>(0, std::size(kOrder)));
  std::string signature;
  for (const size_t index : kOrder) signature += concat(parameters[(index + rotation) % 6].first, ", ");
  INFO(signature);

  Session cl;
  const Kernel kernel = cl.kernel(concat(R"(
    typedef struct { float a, b, c, d; } Four;
    typedef struct { uchar bytes[3]; } Odd;
    kernel void k()",
                                         signature, R"(global float* out) {
      vstore8((float8)(four.a, four.b, four.c, four.d, vector), 0, out);
      vstore4((float4)(tiny, odd.bytes[0], odd.bytes[1], odd.bytes[2]), 2, out);
      out[12] = wide;
      vstore16(matrix, 0, out + 13);
    })"));
  for (cl_uint i = 0; i < 6; ++i) {
    const Argument& argument = parameters[(kOrder[i] + rotation) % 6].second;
    ok(clSetKernelArg(kernel, i, argument.size, argument.value));
  }
  const Memory out = cl.zeros<float>(29);
  ok(clSetKernelArg(kernel, 6, sizeof(cl_mem), out.address()));
  cl.launch(kernel, {1});
  expectSame(cl.download<float>(out), tabulate<float>(29, [](size_t i) { return i + 1; }));
}

TEST_CASE("An argument of the wrong size is refused, with the size expected") {
  Session cl;
  const Kernel kernel = cl.kernel("typedef struct { char c; float4 v; } S; kernel void k(S s) {}");
  const char bytes[33] = {};
  for (const size_t size : {17, 20, 33}) {
    expectStatus(clSetKernelArg(kernel, 0, size, bytes), CL_INVALID_ARG_SIZE);
    expectContains(cl.takeMessages(), "32");
  }
  expectStatus(clSetKernelArg(kernel, 0, 32, bytes), CL_SUCCESS);
}

TEST_CASE("The private memory figure follows a private array") {
  const Session cl;
  cl_ulong previous = 0;
  for (const cl_ulong count : {512, 1024, 4096}) {
    const Kernel kernel = cl.kernel(R"(
      kernel void k(global int* out, int seed) {
        int table[COUNT];
        for (int i = 0; i < COUNT; i++) table[i] = i * seed;
        for (int i = 0; i < seed; i++) table[out[i] % COUNT] += i;
        out[get_global_id(0)] = table[out[seed] % COUNT];
      })",
                                    concat("-DCOUNT=", count));
    const auto bytes = cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_PRIVATE_MEM_SIZE);
    CHECK(bytes >= 4 * count);
    CHECK(bytes > previous);
    previous = bytes;
  }
}

/// Fills STATIC declared and DYNAMIC passed bytes of local memory with ones, and adds them up.
std::string localMemoryKernel(size_t staticBytes, size_t dynamicBytes) {
  return concat("#define STATIC ", staticBytes, "\n#define DYNAMIC ", dynamicBytes, R"(
    int fillAndSum(volatile local uchar* bytes, int count) {
      for (int i = get_local_id(0); i < count; i += get_local_size(0)) bytes[i] = 1;
      barrier(CLK_LOCAL_MEM_FENCE);
      int sum = 0;
      for (int i = 0; i < count; i++) sum += bytes[i];
      return sum;
    }
    kernel void k(global int* out
    #if DYNAMIC
                  , local uchar* passed
    #endif
    ) {
      int sum = 0;
    #if STATIC
      local uchar declared[STATIC];
      sum += fillAndSum(declared, STATIC);
    #endif
    #if DYNAMIC
      sum += fillAndSum(passed, DYNAMIC);
    #endif
      out[get_global_id(0)] = sum;
    })");
}

TEST_CASE("The local memory figure counts the arguments set so far") {
  const Session cl;
  const Kernel kernel = cl.kernel(localMemoryKernel(1024, 1));
  CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE) == 1024);
  for (const size_t bytes : {4096, 512}) {
    ok(clSetKernelArg(kernel, 1, bytes, nullptr));
    CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_LOCAL_MEM_SIZE) == 1024 + bytes);
  }
}

TEST_CASE("A group gets the device's local memory and not one byte more") {
  Session cl;
  const size_t limit = cl.deviceInfo<cl_ulong>(CL_DEVICE_LOCAL_MEM_SIZE);
  CHECK((isNvidia(cl) ? limit >= 49152 : limit == 32768));
  const size_t total = limit + GENERATE(0, 1);
  const size_t staticBytes = total * GENERATE(0, 1, 2) / 2;
  const size_t dynamicBytes = total - staticBytes;
  CAPTURE(staticBytes, dynamicBytes);

  const Build build = cl.tryBuild(localMemoryKernel(staticBytes, dynamicBytes));
  std::string refusal = build.log;
  if (staticBytes > limit) {
    expectStatus(build.status, CL_BUILD_PROGRAM_FAILURE);
  } else {
    const Kernel kernel = cl.kernel(build.program);
    const Memory out = cl.zeros<int>(32);
    setArguments(kernel, {out});
    if (dynamicBytes != 0) ok(clSetKernelArg(kernel, 1, dynamicBytes, nullptr));
    expectStatus(cl.tryLaunch(kernel, {32}, {16}), total > limit ? CL_OUT_OF_RESOURCES : CL_SUCCESS);
    expectSame(cl.download<int>(out), std::vector<int>(32, total > limit ? 0 : static_cast<int>(limit)));
    refusal = cl.takeMessages();
  }
  if (total > limit) {
    expectContains(refusal, concat(limit + 1));
    expectContains(refusal, concat(limit));
  }
}

TEST_CASE("A compute unit has 65536 bytes of local memory", "[gpu][amd]") {
  const Session cl;
  CHECK(cl.hasExtension("cl_amd_device_attribute_query"));
  CHECK(cl.deviceInfo<cl_uint>(CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD) == 65536);
}

TEST_CASE("No device figure is zero") {
  const Session cl;
  CHECK(cl.deviceInfo<cl_uint>(CL_DEVICE_MAX_CLOCK_FREQUENCY) > 0);
  CHECK(cl.deviceInfo<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) > 0);
  CHECK(cl.deviceInfo<cl_ulong>(CL_DEVICE_GLOBAL_MEM_SIZE) > 0);
  CHECK(cl.deviceInfo<size_t>(CL_DEVICE_PROFILING_TIMER_RESOLUTION) > 0);
}

}  // namespace
}  // namespace moorea::test
