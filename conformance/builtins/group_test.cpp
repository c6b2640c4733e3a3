// Sub-group and work-group functions, against plain loops over the work-items.
#include <algorithm>
#include <random>

#include "conformance/support/spirv.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

/// What one work-item's result may depend on.
struct Item {
  const int64_t* group;  ///< The group's inputs.
  int id, groupSize, width;

  int lane() const { return id % width; }
  int first() const { return id - lane(); }
  int end() const { return std::min(first() + width, groupSize); }

  /// Over the items from `from` up to `to` whose input is a multiple of `divisor`.
  int64_t sum(int from, int to, int divisor = 1) const {
    int64_t total = 0;
    for (int i = from; i < to; ++i) total += group[i] % divisor ? 0 : group[i];
    return total;
  }
};

struct Collective {
  const char* expression;
  int64_t (*reference)(const Item&);
};

#define OF(expression) [](const Item& it) -> int64_t { return expression; }

void expectCollectives(std::initializer_list<Collective> collectives) {
  std::string source = R"(kernel void k(global long* out, global long* in, global int* width) {
    const size_t start = get_group_id(0) * get_local_size(0) * get_local_size(1);
    const long x = in[start + get_local_linear_id()];
    const uint lane = get_sub_group_local_id();
    if (get_global_linear_id() == 0) *width = get_max_sub_group_size();
    out += (start + get_local_linear_id()) * COUNT;)";
  for (const Collective& collective : collectives) source += concat("*out++ = ", collective.expression, ";\n");
  Session cl;
  source = concat("#define COUNT ", collectives.size(), '\n', source, '}');
  const bool asSpirv = GENERATE(false, true) && cl.hasExtension("cl_khr_il_program");
  INFO((asSpirv ? "from SPIR-V" : "from source"));
  const Kernel kernel = cl.kernel(asSpirv ? built(cl, loadSpirv(cl, spirvOf(source, {"-O2", "-cl-std=CL3.0"})))
                                          : cl.build(source, "-cl-std=CL3.0"));
  for (const Range& local : {Range{1, 1}, Range{7, 11}, Range{256, 1}}) {
    const size_t groupSize = local[0] * local[1];
    std::mt19937_64 random(groupSize);
    const auto in = tabulate<int64_t>(3 * groupSize, [&](size_t) { return static_cast<int64_t>(random()) >> 20; });
    const Memory out = cl.zeros<int64_t>(in.size() * collectives.size()), width = cl.zeros<int>(1);
    cl.run(kernel, {3 * local[0], local[1]}, local, out, cl.upload(in), width);
    Item item{nullptr, 0, static_cast<int>(groupSize), cl.download<int>(width)[0]};
    std::vector<int64_t> expected;
    for (item.group = in.data(); item.group != in.data() + in.size(); item.group += groupSize)
      for (item.id = 0; item.id < item.groupSize; ++item.id)
        for (const Collective& collective : collectives) expected.push_back(collective.reference(item));
    INFO("groups of " << groupSize << ", " << collectives.size() << " results for each item");
    expectSame(cl.download<int64_t>(out), expected);
  }
}

TEST_CASE("sub-groups combine and exchange values, when partial too", "[kernel]") {
  expectCollectives({
      {"get_sub_group_id() * get_max_sub_group_size() + lane", OF(it.id)},
      {"get_sub_group_size()", OF(it.end() - it.first())},
      {"sub_group_reduce_add(x)", OF(it.sum(it.first(), it.end()))},
      {"sub_group_scan_exclusive_add(x)", OF(it.sum(it.first(), it.id))},
      {"sub_group_scan_inclusive_max((double)x)", OF(*std::max_element(it.group + it.first(), it.group + it.id + 1))},
      {"sub_group_broadcast((char3)x, get_sub_group_size() - 1).z", OF(static_cast<int8_t>(it.group[it.end() - 1]))},
      {"sub_group_shuffle(x, lane / 2)", OF(it.group[it.first() + it.lane() / 2])},
      {"sub_group_ballot_exclusive_scan(sub_group_ballot(x < 0))",
       OF(std::count_if(it.group + it.first(), it.group + it.id, [](int64_t x) { return x < 0; }))},
      {"sub_group_ballot_bit_count((uint4)UINT_MAX)", OF(it.width)},
      {"sub_group_clustered_reduce_add(x, 4)", OF(it.sum(it.id / 4 * 4, std::min(it.id / 4 * 4 + 4, it.end())))},
  });
}

TEST_CASE("non-uniform sub-group functions see only the active lanes", "[kernel]") {
  expectCollectives({
      {"x % 3 ? 0 : sub_group_non_uniform_reduce_add(x)",
       OF(it.group[it.id] % 3 ? 0 : it.sum(it.first(), it.end(), 3))},
      {"x % 2 ? 0 : sub_group_non_uniform_scan_exclusive_add(x)",
       OF(it.group[it.id] % 2 ? 0 : it.sum(it.first(), it.id, 2))},
      {"lane < 3 ? 0 : sub_group_elect()", OF(it.lane() == 3)},
  });
}

TEST_CASE("work-groups reduce, scan and broadcast, one function after another", "[kernel]") {
  expectCollectives({
      {"work_group_reduce_add(x)", OF(it.sum(0, it.groupSize))},
      {"work_group_scan_inclusive_add((int)x)", OF(static_cast<int32_t>(it.sum(0, it.id + 1)))},
      {"work_group_scan_exclusive_min(x)", OF(it.id ? *std::min_element(it.group, it.group + it.id) : INT64_MAX)},
      {"work_group_broadcast(x, get_local_size(0) - 1, get_local_size(1) - 1)", OF(it.group[it.groupSize - 1])},
      {"work_group_any(get_local_linear_id() == 70)", OF(it.groupSize > 70)},
      {"work_group_all(get_local_linear_id() < 200)", OF(it.groupSize <= 200)},
  });
}

TEST_CASE("a sub-group may wait for a later one, and a barrier still waits for both", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global int* out) {
    local atomic_uint turn;
    if (get_local_id(0) == 0) atomic_init(&turn, get_num_sub_groups() - 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    while (atomic_load_explicit(&turn, memory_order_acquire, memory_scope_work_group) != get_sub_group_id()) continue;
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    if (get_sub_group_local_id() == 0) atomic_fetch_sub(&turn, 1);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = atomic_load(&turn);
  })",
                                  "-cl-std=CL2.0");
  const Memory out = cl.zeros<int>(600);
  cl.run(kernel, {600}, {200}, out);
  expectSame(cl.download<int>(out), std::vector(600, -1));
}

TEST_CASE("floating-point atomics add and compare, in global and local memory", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global atomic_float* sum, global atomic_double* least) {
    local atomic_float part;
    if (get_local_id(0) == 0) atomic_init(&part, 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_add_explicit(&part, 0.5f, memory_order_relaxed, memory_scope_work_group);
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_fetch_sub_explicit(sum, atomic_load(&part), memory_order_seq_cst, memory_scope_all_devices);
    atomic_fetch_min(least, 10.25 - get_global_id(0));
  })",
                                  "-cl-std=CL3.0");
  const Memory sum = cl.zeros<float>(1), least = cl.zeros<double>(1);
  cl.run(kernel, {600}, {100}, sum, least);
  expectSame(cl.download<float>(sum), {-600 * 50.0F});
  expectSame(cl.download<double>(least), {10.25 - 599});
}

TEST_CASE("atomic addition keeps denormal floats where the device does") {
  Session cl;
  if (!(cl.deviceInfo<cl_device_fp_config>(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_DENORM)) return;
  const Memory sums = cl.upload<float>({0, 0x1p-140F});
  cl.run(cl.kernel("kernel void k(global atomic_float* sums) { atomic_fetch_add(sums, 0x1p-149f); "
                   "atomic_fetch_sub(sums + 1, 0.0f); }",
                   "-cl-std=CL3.0"),
         {256}, {64}, sums);
  expectSame(cl.download<float>(sums), {0x1p-141F, 0x1p-140F});
}

TEST_CASE("a generic pointer knows its address space", "[kernel]") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global int* out) {
    local int shared[64];
    const int id = get_global_id(0);
    int own;
    int* p = id % 3 == 0 ? (int*)(out + id) : id % 3 == 1 ? (int*)(shared + id) : (int*)&own;
    *p = 100 * id;
    out[id] = *p + (to_global(p) != NULL) + 2 * (to_local(p) != NULL) + 3 * (to_private(p) != NULL);
  })",
                                  "-cl-std=CL3.0");
  const Memory out = cl.zeros<int>(64);
  cl.run(kernel, {64}, {64}, out);
  expectSame(cl.download<int>(out), tabulate<int>(64, [](int id) { return 100 * id + id % 3 + 1; }));
}

}  // namespace
}  // namespace moorea::test
