#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

TEST_CASE("an instruction that the engine cannot run is named when it is reached") {
  const auto [assembly, words] = GENERATE(table<std::string, std::string>({
      {"ds_add_src2_u32 v0", "ds_add_src2_u32"},
      {".long 0xffffffff", "0xffffffff"},
      {"s_trap 2", "trapped"},
  }));
  Session cl;
  const Kernel kernel = cl.kernel(concat("kernel void k(int go) { if (go) __asm volatile(\"", assembly, "\"); }"));
  cl.run(kernel, {64}, {}, 0);
  setArguments(kernel, {1});
  expectStatus(cl.tryLaunch(kernel, {64}), CL_OUT_OF_RESOURCES);
  expectContains(cl.takeMessages(), words);
}

TEST_CASE("an address may be reached from above, and an atomic's may be a uniform product", "[portable]") {
  Session cl;
  const Memory data = cl.upload<int>({10, 20, 30, 40});
  cl.run(cl.kernel(R"(kernel void k(global int* data, ulong a, ushort b) {
    ulong product = a * a * b;
    global int* above = data + get_global_id(0) + 1;
    __asm("" : "+v"(above));
    if ((int)product > 0) data[3] = above[-1];
    for (int i = 0; i < b; i++) atomic_xor(&data[1 + (product & 1)], i);
  })"),
         {1}, {}, data, cl_ulong{3}, cl_ushort{3});
  expectSame(cl.download<int>(data), {10, 20, 30 ^ 1 ^ 2, 10});
}

TEST_CASE("a wave that spins lets the later waves of its group run", "[portable]") {
  Session cl;
  const Memory out = cl.zeros<int>(4);
  cl.run(cl.kernel(R"(kernel void k(global int* out) {
    volatile local int turn;
    int wave = get_local_id(0) / 64;
    turn = 3;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) % 64 != 0) return;
    while (turn != wave) {}
    out[wave] = turn;
    turn = wave - 1;
  })"),
         {256}, {256}, out);
  expectSame(cl.download<int>(out), {0, 1, 2, 3});
}

TEST_CASE("groups that wait for each other make progress", "[portable]") {
  constexpr int kGroups = 100;
  Session cl;
  const Memory out = cl.zeros<int>(kGroups);
  cl.run(cl.kernel(R"(kernel void k(global int* arrived, global int* out) {
    if (get_local_id(0) == 0) {
      atomic_inc(arrived);
      while (atomic_add(arrived, 0) < get_num_groups(0)) {}
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[get_group_id(0)] = *(volatile global int*)arrived;
  })"),
         {kGroups * 128}, {128}, cl.zeros<int>(1), out);
  expectSame(cl.download<int>(out), std::vector(kGroups, kGroups));
}

TEST_CASE("functions nest, and registers can be indexed", "[kernel][portable]") {
  Session cl;
  const Memory io = cl.upload(tabulate<int>(16 * 64, [](size_t i) { return i; }));
  cl.run(cl.kernel(R"(
    __attribute__((noinline)) int inner(int x) { return x % 3 ? 2 * x : x; }
    __attribute__((noinline)) int outer(int x) { return inner(x) + inner(x + 1); }
    kernel void k(global int16* io, int at) {
      int16 values = io[get_global_id(0)];
      values[at + 1] = outer(values[at]);
      io[get_global_id(0)] = values;
    })"),
         {64}, {}, io, 6);
  const auto inner = [](size_t x) { return x % 3 ? 2 * x : x; };
  expectSame(cl.download<int>(io),
             tabulate<int>(16 * 64, [&](size_t i) { return i % 16 == 7 ? inner(i - 1) + inner(i) : i; }));
}

TEST_CASE("the dispatch packet describes the launch", "[portable]") {
  Session cl;
  const Memory out = cl.zeros<int>(4);
  cl.run(cl.kernel(R"(kernel void k(global int* out) {
    constant int* packet = (constant int*)__builtin_amdgcn_dispatch_ptr();
    vstore4((int4)(packet[0] >> 16, packet[1], packet[3], packet[4]), 0, out);
  })"),
         {24, 6}, {8, 3}, out);
  expectSame(cl.download<int>(out), {2, 3 << 16 | 8, 24, 6});
}

TEST_CASE("flushing floats leaves doubles their denormals", "[kernel][portable]") {
  Session cl;
  const Memory floats = cl.upload(std::vector{0x1p-126F});
  const Memory doubles = cl.upload(std::vector{0x1p-1022});
  cl.run(
      cl.kernel("kernel void k(global float* f, global double* d) { *f *= 0.5f; *d *= 0.5; }", "-cl-denorms-are-zero"),
      {1}, {}, floats, doubles);
  expectSame(cl.download<float>(floats), {0});
  expectSame(cl.download<double>(doubles), {0x1p-1023});
}

}  // namespace
}  // namespace moorea::test
