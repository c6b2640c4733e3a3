// What is particular to vectors, memory and work-groups.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

TEST_CASE("vector overloads work on each element", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global int4* out, float4 x, char4 c) {
    local int4 exponents;
    float4 whole;
    out[0] = convert_int4(fmax(x, 1.0f));
    out[1] = convert_int4(16 * frexp(x, &exponents));
    out[2] = exponents;
    out[3] = convert_int4(4 * modf(x, &whole) + 100 * whole);
    out[4] = convert_int4(add_sat(c, c));
    out[5] = convert_int4(convert_uchar4_sat(c));
    out[6] = isless(x, (float4)1);
    out[7] = (int4)(isless(x.x, 1.0f), any(c), all(c), convert_int(upsample(c.xyz, (uchar3)1).z));
    out[8] = select((int4)1, (int4)2, convert_int4(c));
    out[9] = shuffle2(out[0], out[2], as_uint4(convert_int4(c)));
    out[10] = convert_int4(cross((float4)(x.xyz, 1), (float4)(4, 0, 0, 1)));
  })");
  const Memory out = cl.zeros<int>(44);
  cl.run(kernel, {1}, {}, out, cl_float4{{-2.5, 0.25, 3, 12}}, cl_char4{{-100, 1, -2, 99}});
  expectSame(cl.download<int>(out),
             {1, 1,  3,  12, -10, 8, 12, 12, 2, -1,   2, 4, -202, 1, 300, 1200, -128, 2,  -4, 127, 0,  1,
              0, 99, -1, -1, 0,   0, 1,  1,  0, -511, 2, 1, 2,    1, 2,   1,    2,    12, 0,  12,  -1, 0});
}

TEST_CASE("vector loads and stores need only their element's alignment, and touch nothing more", "[kernel]") {
  Session cl;
  const auto source = tabulate<short>(2048, [](size_t i) { return i; });
  for (const int width : {2, 3, 4, 8, 16}) {
    const Kernel kernel =
        cl.kernel(concat("kernel void k(global short* out, global short* in) { size_t i = get_global_id(0);", "vstore",
                         width, "(vload", width, "(i, in + 1), i, out + 3); }"));
    const Memory out = cl.zeros<short>(2048);
    cl.run(kernel, {100}, {}, out, cl.upload(source));
    expectSame(cl.download<short>(out),
               tabulate<short>(2048, [&](int i) { return i >= 3 && i < 3 + 100 * width ? i - 2 : 0; }));
  }
}

TEST_CASE("every half loads exactly, and values between two halves round as asked", "[kernel]") {
  constexpr int kFinite = 0x7c00;
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global float* values, global half* rounded, global half* all) {
    const size_t i = get_global_id(0);
    const float2 pair = vload_half2(0, all + i);
    const double low = pair.x, middle = (low + fmin(pair.y, 65536)) / 2;
    values[i] = pair.x;
    vstorea_half3((float3)(middle, -low, pair.y), 3 * i, rounded);
    vstorea_half2((double2)(nextafter(middle, 0.0), nextafter(middle, 1e9)), 6 * i + 2, rounded);
    vstore_half2_rtz((float2)(middle, -middle), 6 * i + 3, rounded);
    vstore_half2_rtp((double2)(middle, -middle), 6 * i + 4, rounded);
    vstore_half2_rtn((float2)(middle, -middle), 6 * i + 5, rounded);
  })");
  const Memory values = cl.zeros<float>(kFinite), rounded = cl.zeros<uint16_t>(12 * kFinite);
  cl.run(kernel, {kFinite}, {}, values, rounded, cl.upload(tabulate<uint16_t>(kFinite + 1, [](int i) { return i; })));
  expectSame(cl.download<float>(values), tabulate<float>(kFinite, [](int i) {
               return i < 1024 ? std::ldexp(i, -24) : std::ldexp(1024 + i % 1024, i / 1024 - 25);
             }));
  std::vector<uint16_t> expected;
  for (int i = 0, minus = 0x8000; i < kFinite; ++i)
    for (const int bits : {i + i % 2, minus + i, i + 1, 0, i, i + 1, i, minus + i, i + 1, minus + i, i, minus + i + 1})
      expected.push_back(bits);
  expectSame(cl.download<uint16_t>(rounded), expected);
}

TEST_CASE("work-item functions describe the range, in any dimension asked", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global ulong8* out) {
    for (uint d = 0; d < 4; ++d)
      out[4 * get_global_linear_id() + d] = (ulong8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_size(d),
          get_local_size(d), get_num_groups(d), get_global_offset(d), 100 * get_work_dim() + get_local_linear_id());
  })",
                                  "-cl-std=CL3.0");
  const size_t global[] = {6, 4, 1, 1}, local[] = {3, 2, 1, 1}, offset[] = {size_t{1} << 33, 7, 0, 0};
  const Memory out = cl.zeros<uint64_t>(24 * 32);
  setArguments(kernel, {out});
  cl.launch(kernel, {6, 4}, {3, 2}, {offset[0], offset[1]});
  std::vector<uint64_t> expected;
  for (size_t item = 0; item < 24; ++item) {
    const size_t id[] = {item % 6, item / 6, 0, 0};
    for (int d = 0; d < 4; ++d)
      expected.insert(expected.end(), {id[d] + offset[d], id[d] % local[d], id[d] / local[d], global[d], local[d],
                                       global[d] / local[d], offset[d], 200 + id[1] % 2 * 3 + id[0] % 3});
  }
  expectSame(cl.download<uint64_t>(out), expected);
}

TEST_CASE("a work-group copies together, with and without a stride", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global int3* out, global int3* in) {
    local int3 tile[100];
    event_t event = async_work_group_strided_copy(tile, in + get_group_id(0), 100, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(out + 100 * get_group_id(0), tile, 100, 0);
    wait_group_events(1, &event);
  })");
  const Memory out = cl.zeros<int>(804);
  cl.run(kernel, {14, 3}, {7, 3}, out, cl.upload(tabulate<int>(800, [](int i) { return i; })));
  expectSame(cl.download<int>(out),
             tabulate<int>(804, [](int i) { return i < 800 ? i % 400 / 4 * 8 + i / 400 * 4 + i % 4 : 0; }));
}

TEST_CASE("atomics lose no update", "[kernel]") {
  constexpr int64_t kItems = 4096;
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    #pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
    #pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
    #define RELAXED memory_order_relaxed, memory_scope_work_group
    kernel void k(global long* totals, global int* tickets) {
      local atomic_uint members;
      const int id = get_global_id(0);
      if (get_local_id(0) == 0) atomic_init(&members, 0);
      barrier(CLK_LOCAL_MEM_FENCE);
      uint seen = atomic_load_explicit(&members, RELAXED);
      while (!atomic_compare_exchange_weak_explicit(&members, &seen, seen + 1, memory_order_relaxed, RELAXED)) {}
      barrier(CLK_LOCAL_MEM_FENCE);
      atom_add(totals, (long)atomic_fetch_or_explicit(&members, 0, RELAXED) << 32);
      atom_min(totals + 1, -id);
      atom_max((global ulong*)totals + 2, -id);
      tickets[1 + atomic_inc(tickets)] = 1;
    })",
                                  "-cl-std=CL3.0");
  const Memory totals = cl.zeros<int64_t>(3), tickets = cl.zeros<int>(kItems + 1);
  cl.run(kernel, {kItems}, {128}, totals, tickets);
  expectSame(cl.download<int64_t>(totals), {kItems * 128 << 32, 1 - kItems, -1});
  expectSame(cl.download<int>(tickets), tabulate<int>(kItems + 1, [](int i) { return i ? 1 : kItems; }));
}

}  // namespace
}  // namespace moorea::test
