#include <numeric>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

constexpr size_t kItems = 256;
constexpr size_t kElements = 2048;

/// An index for each work-item, for each of the engine's ways through memory.
const std::vector<size_t (*)(size_t)> kShapes = {
    [](size_t i) { return i; },        [](size_t i) { return i / 16 * 40 + i % 16; }, [](size_t i) { return i * 3; },
    [](size_t i) { return 1000 - i; }, [](size_t i) { return i * 613 % 2048; },
};

TEST_CASE("loads and stores of every width and shape touch just their bytes", "[kernel][portable]") {
  const auto [type, bytes] = GENERATE(table<std::string, size_t>(
      {{"uchar", 1}, {"ushort", 2}, {"uint", 4}, {"uint2", 8}, {"Three", 12}, {"uint4", 16}}));
  INFO(type);
  Session cl;
  const Program program = cl.build(R"(
    typedef struct { uint a, b, c; } Three;
    kernel void direct(global T* in, global T* out, global int* from, global int* to, ulong lanes) {
      int i = get_global_id(0), source = from[i], target = to[i];
      if (lanes >> i % 64 & 1) out[target] = in[source];
    }
    kernel void staged(global T* in, global T* out, global int* from, global int* to, ulong lanes) {
      local T tile[2040];
      int i = get_global_id(0), source = from[i] % 2040, target = to[i];
      for (int at = i; at < 2040; at += 256) tile[at] = in[at];
      barrier(CLK_LOCAL_MEM_FENCE);
      if (lanes >> i % 64 & 1) out[target] = from[i] < 2040 ? tile[source] : in[from[i]];
    })",
                                   "-DT=" + type);
  const auto in = tabulate<uint8_t>(kElements * bytes, [](size_t i) { return i * 7 % 251; });
  const Memory inBuffer = cl.upload(in);
  for (const char* name : {"direct", "staged"}) {
    const Kernel kernel = cl.kernel(program, name);
    for (const cl_ulong lanes : {~0UL, 0x0000'ffff'00f0'8001UL}) {
      for (size_t shape = 0; shape < kShapes.size() + 2; ++shape) {
        // The last two read one place for each 16 lanes, and one for all.
        const auto from = tabulate<int>(kItems, [&](size_t i) {
          return shape < kShapes.size() ? kShapes[shape](i) : shape % 2 ? i / 16 : 5;
        });
        const auto to = tabulate<int>(kItems, kShapes[(shape + (lanes != ~0UL)) % kShapes.size()]);
        std::vector<uint8_t> expected(in.size());
        for (size_t i = 0; i < kItems; ++i) {
          if (lanes >> i % 64 & 1) std::copy_n(&in[from[i] * bytes], bytes, &expected[to[i] * bytes]);
        }
        const Memory out = cl.zeros<uint8_t>(in.size());
        cl.run(kernel, {kItems}, {kItems}, inBuffer, out, cl.upload(from), cl.upload(to), lanes);
        expectSame(cl.download<uint8_t>(out), expected);
      }
    }
  }
}

TEST_CASE("one generic access reaches private, local and global memory at once", "[kernel][portable]") {
  Session cl;
  if (cl.deviceInfo<cl_bool>(CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT) == CL_FALSE) return;
  const Memory out = cl.zeros<int>(128);
  const Kernel kernel = cl.kernel(R"(
    __attribute__((noinline)) void add(int* place, char* byte, int amount) { *place += amount; *byte += 1; }
    kernel void k(global int* out, int period) {
      local int shared[64];
      int own[50], i = get_local_id(0);
      own[i % 50] = shared[i] = out[64 + i] = 0;
      int* places[3] = {&own[i % 50], &shared[i], &out[64 + i]};
      add(places[i / period % 3], (char*)places[i / period % 3] + 1, i);
      out[i] = own[i % 50] + 1000 * shared[i];
    })",
                                  "-cl-std=CL3.0");
  for (const int period : {1, 64}) {
    cl.run(kernel, {64}, {64}, out, period);
    expectSame(cl.download<int>(out), tabulate<int>(128, [&](size_t at) {
                 const int i = at % 64;
                 const int space = i / period % 3;
                 return (256 + i) * (at >= 64 ? space == 2 : space == 0 ? 1 : space == 1 ? 1000 : 0);
               }));
  }
}

TEST_CASE("a work-item can have nearly all the private memory of the target", "[portable]") {
  Session cl;
  const Memory out = cl.zeros<int>(128);
  cl.run(cl.kernel(R"(kernel void k(global int* out, int n) {
    int own[32000], i = get_global_id(0);
    for (int j = 0; j < n; ++j) own[j] = i + j;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = own[n - 1 - i * 200];
  })"),
         {128}, {128}, out, 32000);
  expectSame(cl.download<int>(out), tabulate<int>(128, [](size_t i) { return 31999 - 199 * i; }));
}

TEST_CASE("a wild address fails the launch and leaves the application's memory alone", "[kernel][portable]") {
  const std::string access = GENERATE("*p = 1", "out[0] = *p", "atomic_inc(p)");
  Session cl;
  const Kernel kernel = cl.kernel(concat("kernel void k(global int* out, ulong wild) { int i = get_global_id(0);",
                                         "global int* p = i == 170 ? (global int*)wild : out + i;", access, "; }"));
  const Memory out = cl.zeros<int>(256);
  std::vector<int> own(1024);
  const auto wild = reinterpret_cast<cl_ulong>(&own[512]);
  setArguments(kernel, {out, wild});
  expectStatus(cl.tryLaunch(kernel, {128}, {64}, {100}), CL_OUT_OF_RESOURCES);
  expectContains(cl.takeMessages(), concat("kernel k, work-item (170): address ", Hex{wild}));
  expectSame(own, std::vector<int>(1024));
  cl.run(kernel, {128}, {64}, out, wild);
}

TEST_CASE("a slight overrun goes by, and never reaches the host's own bytes", "[portable]") {
  Session cl;
  alignas(4096) static std::array<int, 1024> page;
  page.fill(5);
  const Memory borrowed(create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, 10 * sizeof(int), page.data()));
  cl.run(cl.kernel("kernel void k(global int* out) { out[get_global_id(0)] = 1; }"), {64}, {}, borrowed);
  expectSame(cl.download<int>(borrowed), std::vector(10, 1));
  CHECK(std::accumulate(page.begin() + 10, page.end(), 0) == 5 * 1014);
}

TEST_CASE("a buffer descriptor's range gives zeros and drops stores") {
  Session cl;
  const Memory io = cl.upload(std::vector(128, 9));
  cl.run(cl.kernel(R"(kernel void k(global int* io) {
    __amdgpu_buffer_rsrc_t range = __builtin_amdgcn_make_buffer_rsrc(io, 0, 40, 0x20000);
    int i = get_global_id(0);
    io[64 + i] = __builtin_amdgcn_raw_buffer_load_b32(range, 4 * i, 0, 0);
    __builtin_amdgcn_raw_buffer_store_b32(1, range, 4 * i, 0, 0);
  })",
                   "-cl-std=CL3.0"),
         {64}, {64}, io);
  expectSame(cl.download<int>(io), tabulate<int>(128, [](size_t i) { return i < 10 ? 1 : i < 74 ? 9 : 0; }));
}

}  // namespace
}  // namespace moorea::test
