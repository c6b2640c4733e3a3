// What native code could get wrong that a card cannot: traps, faults, stacks and waiting for itself.
#include <sys/mman.h>

#include <climits>
#include <numeric>

#include "conformance/vectorizer/specializing.h"

namespace moorea::test {
namespace {

TEST_CASE("integer division never traps, and the items that divide properly get their quotient", "[kernel]") {
  Session cl;
  const auto divisors = tabulate<int>(64, [](size_t i) { return static_cast<int>(i % 4) - 1; });
  const Memory in = cl.upload(divisors);
  const Memory out = cl.zeros<int64_t>(64);
  forEachVariant(cl, R"(kernel void k(global const int* by, global long* out, int least, int zero) {
    int i = get_global_id(0), d = by[i];
    long sum = least / d + least % d + LONG_MIN / d + (char)100 / (char)d + ((uint2)(9) / (uint2)(d)).y;
    out[i] = d > 0 ? sum : (sum + least / zero) & 1;
  })",
                 [&](const Kernel& kernel) {
                   cl.run(kernel, {64}, {32}, in, out, INT_MIN, 0);
                   const auto results = cl.download<uint64_t>(out);
                   for (size_t i = 0; i < 64; ++i)
                     if (const int d = divisors[i]; d > 0)
                       expect(results[i] == uint64_t(INT_MIN / d) + uint64_t(INT64_MIN / d) + 100 / d + 9 / d,
                              "wrong quotient");
                 });
}

constexpr size_t kPage = 4096;
constexpr uint32_t kWords = kPage / 4;

// A page of ones between two that fault.
class FencedPage {
 public:
  FencedPage() {
    REQUIRE(mprotect(words(), kPage, PROT_READ | PROT_WRITE) == 0);
    std::fill_n(words(), kWords, 1);
  }
  FencedPage(const FencedPage&) = delete;
  FencedPage& operator=(const FencedPage&) = delete;
  ~FencedPage() { munmap(pages_, 3 * kPage); }

  uint32_t* words() const { return static_cast<uint32_t*>(pages_) + kWords; }
  Memory buffer(const Session& cl) const {
    return Memory(create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, kPage, static_cast<void*>(words())));
  }

 private:
  void* pages_ = mmap(nullptr, 3 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

TEST_CASE("an inactive item touches no memory", "[kernel]") {
  const FencedPage page;
  Session cl;
  const Memory fenced = page.buffer(cl);
  const Memory out = cl.zeros<uint32_t>(2048);
  forEachVariant(cl, R"(kernel void k(global uint* a, global uint* out, uint n) {
    uint i = get_global_id(0), j = i - 5, sum = 0;
    if (j < n) sum += a[j] + a[n - 1 - j] + a[j * j % n] + ((global uchar*)a)[(4 * j * j + 4 * n - 4) % (4 * n)];
    if (j < n / 3) sum += vload3(j, a + 1).z;
    if (j < n / 32) sum += vload4(8 * j + 7, a).w + vload4(8 * j + 7, a).z;
    if (i > 5000) sum += a[1 << 28];
    if (j < n / 2) a[2 * j + 1] = 1;
    out[i] = sum;
  })",
                 [&](const Kernel& kernel) {
                   cl.run(kernel, {2048}, {128}, fenced, out, kWords);
                   expectSame(cl.download<uint32_t>(out), tabulate<uint32_t>(2048, [](size_t i) {
                                const size_t j = i - 5;
                                return 4 * (j < kWords) + (j < kWords / 3) + 2 * (j < kWords / 32);
                              }));
                 });
}

TEST_CASE("a table may be shorter than its index's range", "[kernel]") {
  const FencedPage page;
  std::iota(page.words(), page.words() + kWords, 0);
  Session cl;
  const Memory fenced = page.buffer(cl);
  const auto keys = tabulate<uint8_t>(256, [](size_t i) { return 100 + i * 7 % 20; });
  const Memory in = cl.upload(keys);
  const Memory out = cl.zeros<int>(256);
  const int first = GENERATE(-100, 300, kWords - 120);
  forEachVariant(cl, R"(kernel void k(global const int* table, global const uchar* keys, global int* out, int first) {
    out[get_global_id(0)] = table[first + keys[get_global_id(0)]];
  })",
                 [&](const Kernel& kernel) {
                   cl.run(kernel, {256}, {64}, fenced, in, out, first);
                   expectSame(cl.download<int>(out), tabulate<int>(256, [&](size_t i) { return first + keys[i]; }));
                 });
}

TEST_CASE("scaled indices read their own elements, up to the end of a buffer", "[kernel]") {
  Session cl;
  const FencedPage page;
  const auto word = [](size_t i) { return static_cast<uint32_t>(i * 0x9e3779b9); };
  for (size_t i = 0; i < kWords; ++i) page.words()[i] = word(i);
  const Memory in = page.buffer(cl);
  const float scale = GENERATE(0.25F, 1.5F, 2.25F);
  const auto expected = tabulate<uint32_t>(512, [&](size_t i) -> uint32_t {
    const int back = static_cast<int>(i * scale);
    if (back > 1022 || i % 7 == 3) return 0;
    return word(1023 - back) - 3 * word(1022 - back) + (word(back / 4) >> back % 4 * 8 & 255) + word(back | 1);
  });
  forEachVariant(cl, R"(kernel void k(global const uint* in, global uint* out, float scale) {
    int i = get_global_id(0), back = i * scale;
    if (back > 1022 || i % 7 == 3) return;
    out[i] = in[1023 - back] - 3 * in[1022 - back] + ((global const uchar*)in)[back] + (((global const ulong*)in)[back / 2] >> 32);
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<uint32_t>(512);
                   cl.run(kernel, {512}, {64}, in, out, scale);
                   expectSame(cl.download<uint32_t>(out), expected);
                 });
}

TEST_CASE("one item's narrow store leaves its neighbours' bytes alone", "[kernel]") {
  Session cl;
  const Memory in = cl.upload(std::vector<uint32_t>(16, 0x11223344));
  forEachVariant(cl, R"(kernel void k(global const uint* in, global uchar* out) {
    if (get_local_id(0) == 1) out[get_global_id(0)] = in[get_global_id(0)];
    barrier(CLK_GLOBAL_MEM_FENCE);
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<uint8_t>(16);
                   cl.run(kernel, {16}, {16}, in, out);
                   expectSame(cl.download<uint8_t>(out),
                              tabulate<uint8_t>(16, [](size_t i) { return i == 1 ? 0x44 : 0; }));
                 });
}

TEST_CASE("megabytes of private memory fit, and are reported") {
  Session cl;
  const size_t words = GENERATE(1 << 17, 1 << 22);
  const Kernel kernel = cl.kernel(R"(kernel void k(global uint* out, uint step) {
    uint table[WORDS], me = get_global_id(0);
    for (uint i = 0; i < WORDS; i += step) table[i] = me + i;
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[me] = table[WORDS - step * (me + 1)];
  })",
                                  "-DWORDS=" + std::to_string(words));
  CHECK(cl.groupInfo<cl_ulong>(kernel, CL_KERNEL_PRIVATE_MEM_SIZE) >= 4 * words);
  const Memory out = cl.zeros<uint32_t>(6);
  cl.run(kernel, {6}, {3}, out, 4096U);
  expectSame(cl.download<uint32_t>(out), tabulate<uint32_t>(6, [&](size_t i) { return i + words - 4096 * (i + 1); }));
}

TEST_CASE("buffers and ids beyond 32 bits are reached") {
  Session cl;
  constexpr size_t kBytes = size_t{5} << 30;
  const Memory out = cl.zeros<uint64_t>(64);
  constexpr size_t kFirst = (size_t{1} << 32) - 21;
  forEachVariant(
      cl, "kernel void k(global ulong* out) { out[get_global_id(0) - get_global_offset(0)] = get_global_id(0); }",
      [&](const Kernel& kernel) {
        setArguments(kernel, {out});
        cl.launch(kernel, {64}, {32}, {kFirst});
        expectSame(cl.download<uint64_t>(out), tabulate<uint64_t>(64, [](size_t i) { return kFirst + i; }));
      });

  if (cl.deviceInfo<cl_ulong>(CL_DEVICE_MAX_MEM_ALLOC_SIZE) < kBytes) {
    WARN("no room for a 5 GiB buffer");
    return;
  }
  const Memory large = cl.buffer(kBytes);
  forEachVariant(cl, "kernel void k(global uchar* a, uint first) { uint i = first + get_global_id(0); a[i] = i + 1; }",
                 [&](const Kernel& kernel) {
                   cl.run(kernel, {64}, {64}, large, static_cast<uint32_t>(kFirst));
                   std::vector<uint8_t> bytes(64);
                   ok(clEnqueueReadBuffer(cl.queue, large, CL_TRUE, kFirst, 21, bytes.data(), 0, nullptr, nullptr));
                   ok(clEnqueueReadBuffer(cl.queue, large, CL_TRUE, 0, 43, &bytes[21], 0, nullptr, nullptr));
                   expectSame(bytes, tabulate<uint8_t>(64, [](size_t i) { return kFirst + i + 1; }));
                 });
}

TEST_CASE("items of one group can take turns at a lock, and the log says why that is scalar") {
  Session cl;
  constexpr const char* kSource = R"(kernel void k(volatile global int* state) {
    while (atomic_cmpxchg(state, 0, 1) != 0) continue;
    state[1] = state[1] + 1;
    atomic_xchg(state, 0);
  })";
  const Memory state = cl.zeros<int>(2);
  cl.run(cl.kernel(kSource), {256}, {64}, state);
  expectSame(cl.download<int>(state), {0, 256});
  expectContains(cl.tryBuild(kSource, "-moorea-remarks").log, "may spin");
}

TEST_CASE("the first item of a group can wait for the last") {
  Session cl;
  const Memory state = cl.zeros<int>(2);
  cl.run(cl.kernel(R"(kernel void k(volatile global int* state) {
    if (get_local_id(0) == 255) state[0] = 7;
    if (get_local_id(0) > 0) return;
    while (state[0] == 0) continue;
    state[1] = state[0];
  })"),
         {256}, {256}, state);
  expectSame(cl.download<int>(state), {7, 7});
}

TEST_CASE("a compare-and-swap retry loop is vectorized and loses no update") {
  Session cl;
  constexpr const char* kSource = R"(kernel void k(volatile global uint* sum) {
    uint seen;
    do seen = *sum; while (atomic_cmpxchg(sum, seen, as_uint(as_float(seen) + 1.0f)) != seen);
  })";
  forEachVariant(cl, kSource, [&](const Kernel& kernel) {
    const Memory sum = cl.zeros<float>(1);
    cl.run(kernel, {512}, {64}, sum);
    expectSame(cl.download<float>(sum), {512.0F});
  });
  CHECK(cl.tryBuild(kSource, "-moorea-remarks").log.find("nothing is vectorized") == std::string::npos);
}

TEST_CASE("items that return before a barrier do not hold up the others", "[kernel]") {
  Session cl;
  forEachVariant(cl, R"(kernel void k(global int* out, int n) {
    local int ring[128];
    int me = get_local_id(0);
    if (me >= n) return;
    ring[me] = me;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[me] = ring[(me + 1) % n] + 1;
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(128);
                   cl.run(kernel, {128}, {128}, out, 37);
                   expectSame(cl.download<int>(out),
                              tabulate<int>(128, [](size_t i) { return i < 37 ? (i + 1) % 37 + 1 : 0; }));
                 });
}

}  // namespace
}  // namespace moorea::test
