// Each kernel is one line, so that a finding's line tells which bug it is about.
#include <map>
#include <nlohmann/json.hpp>
#include <sstream>

#include "conformance/support/process.h"
#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

struct Planted {
  std::string_view kind;  ///< Empty for a kernel that is right.
  std::string_view body;
};

#define LOCAL_BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"

// Two groups of 128 run each. The buffers have 256 ints, the local arguments 128, and n is 128.
constexpr Planted kKernels[] = {
    {"out-of-bounds", "out[g + 1] = 1;"},
    {"out-of-bounds", "out[g - 1] = 1;"},
    {"out-of-bounds", "out[g] = in[g + n];"},
    {"out-of-bounds", "out[g] = in[2 * n];"},
    {"out-of-bounds", "out[g + 100000000L * n] = 1;"},
    {"out-of-bounds", "out[g] = table[g + 1];"},
    {"out-of-bounds", "if (g == 0) ((global char*)out)[8 * n] = 1;"},
    {"out-of-bounds", "if (g == 0) vstore4((int4)1, 0, out + 2 * n - 2);"},
    {"out-of-bounds", "atomic_inc(out + g + 1);"},
    {"out-of-bounds", "first[l + 1] = 1;"},
    {"out-of-bounds", "second[l - 1] = 1;"},
    {"out-of-bounds", "local int a[128], b[128]; a[l + 1] = 1; b[l] = 2; out[g] = b[l];"},
    {"out-of-bounds", "int own[4] = {0}; own[l % 5] = 1; out[g] = own[0];"},
    {"out-of-bounds", "int own[200] = {0}; own[in[g]] = 1; out[g] = own[l + n];"},
    {"read-only-write", "in[g] = 1;"},
    {"read-only-write", "atomic_add(in, 2);"},
    {"write-only-read", "out[g] = sink[g];"},
    {"data-race", "out[0] = g;"},
    {"data-race", "out[l] = g;"},
    {"data-race", "out[0] += 1;"},
    {"data-race", "out[g] = g; sink[g] = out[g ^ 1];"},
    {"data-race", "out[g] = g;" LOCAL_BARRIER "sink[g] = out[g ^ 64];"},
    {"data-race", "out[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); sink[g] = out[255 - g];"},
    {"data-race", "if (l == 0) out[0] = 0; atomic_inc(out);"},
    {"data-race", "first[l / 2] = l;"},
    {"data-race", "first[l] = l;" LOCAL_BARRIER "first[l] = first[127 - l];"},
    {"data-race", "first[l] = l; barrier(CLK_GLOBAL_MEM_FENCE); out[g] = first[127 - l];"},
    {"data-race", "first[l] = l;" LOCAL_BARRIER "for (int s = n / 2; s; s /= 2) if (l < s) first[l] += first[l + s];"},
    {"uninitialized-read", "out[g] = first[l];"},
    {"uninitialized-read", "local int a[128]; if (l < 100) a[l] = l;" LOCAL_BARRIER "out[g] = a[127 - l];"},
    {"uninitialized-read", "atomic_inc(first);"},
    {"divergent-barrier", "if (l < 10) " LOCAL_BARRIER},
    {"divergent-barrier", "if (l >= 64) return;" LOCAL_BARRIER},
    {"divergent-barrier", "for (int i = 0; i < l % 3 + in[g]; ++i) " LOCAL_BARRIER},

    {"missing-wait", R"cl(first[l] = 1; __asm volatile("ds_read_b32 %0, %1" : "=v"(n) : "v"(first + l) : "memory");)cl"
                     "out[g] = n;"},

    {"", "out[g] = in[255 - g] + table[l] + table[n + 127];"},
    {"", "((global char*)out)[g] = g; ((local short*)first)[l] = l;"},
    {"", "out[0] = 1;"},
    {"", "atomic_inc(out); if (l == 0) first[0] = 0;" LOCAL_BARRIER "atomic_add(first, l);"},
    {"", "out[g] = g; barrier(CLK_GLOBAL_MEM_FENCE); sink[g] = out[g ^ 64];"},
    {"", "first[l] = l; for (int s = n / 2; s; s /= 2) {" LOCAL_BARRIER "if (l < s) first[l] += first[l + s]; }"},
    {"", "if (get_group_id(0) == 1) " LOCAL_BARRIER},
    {"", "if (g < 85) vstore3(vload3(g, in), g, out);"},
};

void runKernels(const std::vector<std::string_view>& bodies) {
  std::string source;
  for (size_t i = 0; i < bodies.size(); ++i) {
    source += concat("kernel void k", i, "(global int* out, global int* in, global int* sink, constant int* table, ",
                     "local int* first, local int* second, int n) { int g = get_global_id(0), l = get_local_id(0); ",
                     bodies[i], " }\n");
  }
  Session cl;
  const Program program = cl.build(source, "-w");
  std::vector<int> zeros(256);
  const auto buffer = [&](cl_mem_flags flags) {
    return Memory(create(clCreateBuffer, cl.context, flags | CL_MEM_COPY_HOST_PTR, 1024, zeros.data()));
  };
  for (size_t i = 0; i < bodies.size(); ++i) {
    cl.run(cl.kernel(program, concat('k', i)), {256}, {128}, buffer(CL_MEM_READ_WRITE), buffer(CL_MEM_READ_ONLY),
           buffer(CL_MEM_WRITE_ONLY), buffer(CL_MEM_READ_ONLY), Local{512}, Local{512}, 128);
  }
}

std::vector<nlohmann::json> reportOf(const std::string& testCase, const std::string& observer) {
  const Scratch scratch;
  const Finished child =
      runTestCase(testCase, {"MOOREA_OBSERVE=" + observer, "MOOREA_REPORT=" + scratch.path("report")});
  expect(child.status == 0, child.output);
  std::vector<nlohmann::json> objects;
  std::istringstream lines(readFile(scratch.path("report")));
  for (std::string line; std::getline(lines, line);) objects.push_back(nlohmann::json::parse(line));
  return objects;
}

TEST_CASE("planted bugs", "[.]") {
  runKernels(tabulate<std::string_view>(std::size(kKernels), [](size_t i) { return kKernels[i].body; }));
}

TEST_CASE("the checker finds each planted bug at its line, once, and nothing else", "[portable]") {
  std::map<size_t, std::string> kinds;
  for (const nlohmann::json& object : reportOf("planted bugs", "check")) {
    if (object["type"] != "finding") continue;
    for (const nlohmann::json& site : object["sites"])
      expect(object["kernel"] == concat('k', site["line"].get<int>() - 1), object.dump());
    kinds[object["sites"][0]["line"].get<size_t>() - 1] += object["kind"];
  }
  for (size_t i = 0; i < std::size(kKernels); ++i) {
    expect(kinds[i] == kKernels[i].kind, concat(kKernels[i].body, " gives '", kinds[i], "'"));
  }
}

TEST_CASE("counted accesses", "[.]") {
  runKernels({"out[g] = 1;", "out[l % 16 * 16] = 1;", "first[l % 4 * 32] = l;", "if (l < 8) out[g] = 1;"});
}

TEST_CASE("the profiler counts cache lines, bank conflicts and lanes") {
  const std::vector<nlohmann::json> profiles = reportOf("counted accesses", "profile");
  REQUIRE(profiles.size() == 4);
  const auto total = [&](size_t kernel, const char* count) {
    int sum = 0;
    for (const nlohmann::json& line : profiles[kernel]["lines"]) sum += line[count].get<int>();
    return sum;
  };
  expectSame<int>({total(0, "global_accesses"), total(0, "cache_lines"), total(0, "ideal_cache_lines")}, {4, 16, 16});
  expectSame<int>({total(1, "cache_lines"), total(1, "ideal_cache_lines")}, {64, 4});
  expectSame<int>({total(2, "local_accesses"), total(2, "bank_conflicts")}, {4, 4 * 2 * 3});
  CHECK(total(0, "active_lanes") == 64 * total(0, "vector_instructions"));
  CHECK(total(3, "active_lanes") < 64 * total(3, "vector_instructions"));
}

}  // namespace
}  // namespace moorea::test
