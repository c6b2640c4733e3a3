// Specialised code must be used only where its assumptions hold, and each of its short cuts must be exact.
#include <algorithm>

#include "conformance/vectorizer/specializing.h"

namespace moorea::test {
namespace {

TEST_CASE("a launch that breaks an assumption gets other code") {
  Session cl;
  const Kernel kernel = buildWithPolicy(cl, R"(kernel void k(global int* a, global const int* b, int n) {
    int i = get_global_id(0);
    for (int round = 0; round < n; round++) a[i] += b[i] + get_local_size(0);
  })",
                                        true);
  struct Launch {
    bool sameBuffer;
    int rounds;
    size_t group;
    size_t offset;
  };
  for (const Launch& launch :
       {Launch{false, 2, 32, 0}, {true, 2, 32, 0}, {false, 3, 32, 0}, {false, 2, 16, 0}, {false, 2, 32, 7}}) {
    const Memory a = cl.upload(std::vector(100, 1));
    const Memory b = cl.upload(std::vector(100, 1));
    setArguments(kernel, {a, launch.sameBuffer ? a : b, launch.rounds});
    cl.launch(kernel, {64}, {launch.group}, {launch.offset});
    int value = 1;
    for (int round = 0; round < launch.rounds; ++round) value += (launch.sameBuffer ? value : 1) + launch.group;
    expectSame(cl.download<int>(a), tabulate<int>(100, [&](size_t i) { return i - launch.offset < 64 ? value : 1; }));
  }
}

TEST_CASE("a first launch that runs in slices runs each group once") {
  Session cl;
  const Memory counts = cl.zeros<int>(6 * 50 * 7 * 3);
  cl.run(
      cl.kernel(
          "kernel void k(global int* c) { c[(get_global_id(2) * 7 + get_global_id(1)) * 300 + get_global_id(0)]++; }"),
      {300, 7, 3}, {6, 1, 1}, counts);
  expectSame(cl.download<int>(counts), std::vector(6 * 50 * 7 * 3, 1));
}

TEST_CASE("launches that start on one thread and end on several run each group once") {
  Session cl;
  constexpr int kLaunches = 40;
  const Memory counts = cl.zeros<int>(1 + 4000);
  const Kernel kernel =
      buildWithPolicy(cl, "kernel void k(global int* c) { c[1 + get_global_id(0)] += atomic_inc(c) >= 0; }", false);
  for (int launch = 0; launch < kLaunches; ++launch) cl.run(kernel, {4000}, {8}, counts);
  expectSame(cl.download<int>(counts), tabulate<int>(1 + 4000, [](size_t i) { return kLaunches * (i ? 1 : 4000); }));
}

TEST_CASE("narrow groups that run as one cover the range exactly, partial groups too", "[kernel]") {
  Session cl;
  const Kernel kernel = buildWithPolicy(
      cl, "kernel void k(global int* c) { c[get_global_id(1) * 200 + get_global_id(0)] += get_local_size(1); }", false,
      "-cl-std=CL3.0");
  for (const size_t width : {1, 3, 16, 50}) {
    const Memory counts = cl.zeros<int>(200 * 5);
    setArguments(kernel, {counts});
    cl.launch(kernel, {157, 5}, {width, 2}, {9, 0});
    expectSame(cl.download<int>(counts), tabulate<int>(200 * 5, [](size_t i) {
                 return i % 200 - 9 >= 157 ? 0 : i < 800 ? 2 : 1;
               }));
  }
}

TEST_CASE("an output larger than the caches arrives whole, whatever the alignment of its rows", "[cpu]") {
  Session cl;
  constexpr int kWidth = 4099;
  const size_t height = cl.deviceInfo<cl_ulong>(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE) / sizeof(int) / kWidth + 1;
  const auto values = tabulate<int>(height * kWidth, [](size_t i) { return i; });
  const Memory in = cl.upload(values);
  forEachVariant(cl, R"(kernel void k(global const int* in, global int* out, int w) {
    int x = get_global_id(0), i = get_global_id(1) * w + x;
    if (x < w) out[i] = in[i];
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(values.size());
                   cl.run(kernel, {4160, height}, {64, 1}, in, out, kWidth);
                   CHECK((cl.download<int>(out) == values));
                 });
}

TEST_CASE("filters are right at the borders and inside", "[kernel]") {
  Session cl;
  constexpr int kWidth = 203;
  constexpr int kHeight = 29;
  const auto picture = tabulate<int>(kWidth * kHeight, [](size_t i) { return i * i % 251; });
  const auto expected = tabulate<int>(picture.size(), [&](int i) {
    const int x = i % kWidth;
    const int y = i / kWidth;
    int sum = picture[std::max(y - 1, 0) * kWidth + std::max(x - 1, 0)];
    for (int k = -5; k <= 5; ++k) {
      sum = sum * 2 + picture[std::clamp(y + k, 0, kHeight - 1) * kWidth + std::clamp(x - k, 0, kWidth - 1)];
      if (x + 2 * k >= 0 && x + 2 * k < kWidth && x != 100) sum += picture[i + 2 * k];
    }
    return sum;
  });
  const Memory in = cl.upload(picture);
  forEachVariant(cl, R"(kernel void k(global const int* in, global int* out, int w, int h) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= w || y >= h) return;
    int sum = in[max(y - 1, 0) * w + max(x - 1, 0)];
    _Pragma("nounroll") for (int k = -5; k <= 5; ++k) {
      sum = sum * 2 + in[clamp(y + k, 0, h - 1) * w + clamp(x - k, 0, w - 1)];
      if (x + 2 * k >= 0 && x + 2 * k < w && x != 100) sum += in[y * w + x + 2 * k];
    }
    out[y * w + x] = sum;
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(picture.size());
                   cl.run(kernel, {208, 32}, {16, 4}, in, out, kWidth, kHeight);
                   expectSame(cl.download<int>(out), expected);
                 });
}

TEST_CASE("indices that repeat or exchange neighbours read the right elements, aligned or not", "[kernel]") {
  Session cl;
  const Memory in = cl.upload(tabulate<int>(300, [](size_t i) { return i * i % 251; }));
  const int shift = GENERATE(0, 3);
  forEachVariant(cl, R"(kernel void k(global const int* in, global int* out, int shift) {
    int i = get_global_id(0), x = i + shift;
    if (i < 250) out[i] = in[x / 2] + 3 * in[x ^ 1] + 5 * in[x % 4 + 1] + 7 * ((global const uchar*)in)[4 * (x / 8)] +
                          ((global const int2*)in)[x >> 2].y;
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(250);
                   cl.run(kernel, {256}, {64}, in, out, shift);
                   expectSame(cl.download<int>(out), tabulate<int>(250, [&](int i) {
                                const auto at = [](int index) { return index * index % 251; };
                                const int x = i + shift;
                                return at(x / 2) + 3 * at(x ^ 1) + 5 * at(x % 4 + 1) + 7 * at(x / 8) +
                                       at(x / 4 * 2 + 1);
                              }));
                 });
}

TEST_CASE("rows of the items' own, even or ragged, and transpositions are read whole", "[kernel]") {
  Session cl;
  constexpr int kSide = 48;
  const Memory in = cl.upload(tabulate<int>(kSide * kSide, [](size_t i) { return i; }));
  forEachVariant(cl, R"(kernel void k(global const int* in, global int* out, int n) {
    int x = get_global_id(0), y = get_global_id(1), sum = 0;
    for (int k = 0; k < n - 3; k++) sum += in[x * n + k];
    for (int k = in[y]; k < x; k++) sum += in[x * n + k];
    out[x * n + y] = sum + 3 * in[x * n + y];
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(kSide * kSide);
                   cl.run(kernel, {kSide, kSide}, {16, 8}, in, out, kSide);
                   expectSame(cl.download<int>(out), tabulate<int>(kSide * kSide, [](int i) {
                                const int x = i / kSide;
                                int sum = 3 * i;
                                for (int k = 0; k < kSide; ++k)
                                  sum += (x * kSide + k) * ((k < kSide - 3) + (k >= i % kSide && k < x));
                                return sum;
                              }));
                 });
}

TEST_CASE("items that exchange with neighbours write only their own pairs", "[kernel]") {
  Session cl;
  const int shift = GENERATE(0, 1);
  std::vector expected(2 * 200, -1);
  for (int i = 0; i < 192; ++i)
    if (i % 3 != 0) expected[2 * ((i + shift) ^ 5)] = i, expected[2 * ((i + shift) ^ 5) + 1] = 7 * ((i + shift) ^ 2);
  const Memory in = cl.upload(tabulate<int>(200, [](size_t i) { return 7 * i; }));
  forEachVariant(cl, R"(kernel void k(global const int* in, global int2* out, int shift) {
    int i = get_global_id(0), x = i + shift;
    if (i % 3 != 0) out[x ^ 5] = (int2)(i, in[x ^ 2]);
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.upload(std::vector(expected.size(), -1));
                   cl.run(kernel, {192}, {64}, in, out, shift);
                   expectSame(cl.download<int>(out), expected);
                 });
}

TEST_CASE("a kernel whose x is the row keeps its ids, sizes and groups", "[kernel]") {
  Session cl;
  constexpr size_t kRows = 24;
  constexpr size_t kColumns = 60;
  const auto [width, height, shares] =
      GENERATE(table<size_t, size_t, bool>({{24, 1, false}, {3, 5, false}, {8, 20, false}, {4, 12, true}}));
  const auto expected = tabulate<int>(2 * kRows * kColumns, [&, w = width, h = height](size_t i) {
    const size_t x = i / kColumns % kRows;
    const size_t y = i % kColumns;
    return x % w + 30 * (y % h) + 1000 * (x / w + 30 * (y / h)) + 1000000 * (w + 30 * (kColumns / h));
  });
  forEachVariant(cl, std::string(shares ? "#define SHARES" : "") + R"(
  kernel void k(global int* out, int rows, int columns) {
    int place = get_group_id(0) + 30 * get_group_id(1);
#ifdef SHARES
    local int first;
    if (get_local_id(0) == 0 && get_local_id(1) == 0) first = place;
    barrier(CLK_LOCAL_MEM_FENCE);
    place = first;
#endif
    out[(get_global_id(2) * rows + get_global_id(0)) * columns + get_global_id(1)] +=
        get_local_id(0) + 30 * get_local_id(1) + 1000 * place + 1000000 * (get_local_size(0) + 30 * get_num_groups(1));
  })",
                 [&, w = width, h = height](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(expected.size());
                   cl.run(kernel, {kRows, kColumns, 2}, {w, h, 1}, out, int{kRows}, int{kColumns});
                   expectSame(cl.download<int>(out), expected);
                 });
}

TEST_CASE("a kernel whose x is the layer reaches each cell once", "[kernel]") {
  Session cl;
  const size_t depth = GENERATE(1, 20);
  forEachVariant(cl, R"(kernel void k(global int* out) {
    int layer = get_global_id(0), row = get_global_id(1), column = get_global_id(2), cell = (layer * 5 + row) * 40 + column;
    out[cell] += 100 * cell + get_local_id(2) + 30 * get_group_id(0);
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(6 * 5 * 40);
                   cl.run(kernel, {6, 5, 40}, {3, 1, depth}, out);
                   expectSame(cl.download<int>(out), tabulate<int>(6 * 5 * 40, [&](size_t i) {
                                return 100 * i + i % depth + 30 * (i / 600);
                              }));
                 });
}

TEST_CASE("walks along strings of any length and alignment see every byte, and their own writes", "[kernel]") {
  Session cl;
  const auto text = tabulate<uint8_t>(64 * 37 + 1, [](size_t i) { return i == 64 * 37 ? 0 : i * i % 41; });
  const bool writes = GENERATE(false, true);
  const auto expected = tabulate<uint32_t>(64, [&](size_t item) {
    uint32_t hash = 0;
    for (size_t at = 0; at < 36 && (at == 0 || !writes ? text[37 * item + at] : 1); ++at)
      if (const uint8_t byte = writes && at > 0 ? at : text[37 * item + at]; byte % 3 != 0) hash = 33 * hash + byte;
    return hash;
  });
  forEachVariant(cl, std::string("#define WRITES ") + (writes ? "1" : "0") + R"(
  kernel void k(global uchar* text, global uint* out) {
    global uchar* next = text + 37 * get_global_id(0);
    uint hash = 0;
    for (int count = 1; count <= 36 && *next; count++, next++) {
      if (*next % 3 != 0) hash = 33 * hash + *next;
      if (WRITES) next[1 + (hash == 0xabcdef01)] = count;
    }
    out[get_global_id(0)] = hash;
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<uint32_t>(64);
                   cl.run(kernel, {64}, {32}, cl.upload(text), out);
                   expectSame(cl.download<uint32_t>(out), expected);
                 });
}

TEST_CASE("an insertion into a private array lands where each item's search ended", "[kernel]") {
  Session cl;
  const auto keyOf = [](int item, int turn) { return (item + 3) * (turn + 7) * 37 % 101; };
  std::vector<int> expected;
  for (int item = 0; item < 96; ++item) {
    auto keys = tabulate<int>(30, [&](int turn) { return keyOf(item, turn); });
    std::ranges::sort(keys);
    expected.insert(expected.end(), keys.begin(), keys.begin() + 6);
  }
  forEachVariant(cl, R"(kernel void k(global int* out, int turns) {
    int item = get_global_id(0), least[6] = {999, 999, 999, 999, 999, 999};
    for (int turn = 0; turn < turns; turn++) {
      int key = (item + 3) * (turn + 7) * 37 % 101, place = 5;
      if (key >= least[5]) continue;
      for (; place > 0 && least[place - 1] > key; place--) least[place] = least[place - 1];
      least[place] = key;
    }
    for (int place = 0; place < 6; place++) out[6 * item + place] = least[place];
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<int>(expected.size());
                   cl.run(kernel, {96}, {48}, out, 30);
                   expectSame(cl.download<int>(out), expected);
                 });
}

TEST_CASE("atomics that are combined or counted per thread give the same totals and tickets", "[kernel]") {
  Session cl;
  forEachVariant(cl, R"(kernel void k(global int* bins, global long* least, global uint* next, global uint* tickets) {
    int i = get_global_id(0);
    atomic_add(&bins[i % 5], 3);
    atomic_dec(&bins[5]);
    atom_min(&least[i & 1], 100l - i);
    tickets[i] = i % 3 ? atomic_add(next, 2) : ~0u;
  })",
                 [&](const Kernel& kernel) {
                   const Memory bins = cl.upload(std::vector(7, 10));
                   const Memory least = cl.upload<int64_t>({0, -5000});
                   const Memory tickets = cl.zeros<uint32_t>(600);
                   cl.run(kernel, {600}, {100}, bins, least, cl.zeros<uint32_t>(1), tickets);
                   expectSame(cl.download<int>(bins), {370, 370, 370, 370, 370, -590, 10});
                   expectSame(cl.download<int64_t>(least), {-498, -5000});
                   auto drawn = cl.download<uint32_t>(tickets);
                   std::ranges::sort(drawn);
                   expectSame(drawn, tabulate<uint32_t>(600, [](size_t i) { return i < 400 ? 2 * i : ~0U; }));
                 });
}

}  // namespace
}  // namespace moorea::test
