#include <algorithm>
#include <sstream>

#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

// Runs `body` with `zero`, a value that the compiler cannot know.
std::string printed(const std::string& body, const std::string& options = "", size_t items = 1,
                    const std::string& before = "") {
  Session cl;
  const Kernel kernel = cl.kernel(before + "kernel void k(int zero) { " + body + " }", options);
  return captureOutput([&] { cl.run(kernel, {items}, {}, 0); });
}

TEST_CASE("printf takes strings and formats chosen at run time") {
  const std::string options = GENERATE("", "-cl-opt-disable", "-cl-std=CL1.1");
  CHECK(printed(R"(constant char* format = "%s:%4s:%d|";
                   printf(format, zero ? "no" : "a longer one", names[zero + 1], 5);
                   say(zero ? "%s" : "%s=%d", "n");)",
                options, 1,
                R"(constant char names[2][4] = {"ab", "cde"};
                   void say(constant char* format, constant char* name) { printf(format, name, 6); })") ==
        "a longer one: cde:5|n=6");
}

TEST_CASE("printf keeps its place after vectors of every shape") {
  CHECK(printed(R"(printf("%v3hhd %c %v3hu %v2hlg %v3ld %v16hhx %d", (char3)(-1, 2, zero), 'c', (ushort3)(65535),
                          (float2)(0.5f, zero), (long3)(1L << 40, -2, 3), (uchar16)(0xa), 9);)") ==
        "-1,2,0 c 65535,65535,65535 0.5,0 1099511627776,-2,3 a,a,a,a,a,a,a,a,a,a,a,a,a,a,a,a 9");
}

TEST_CASE("printf evaluates spare arguments and returns 0") {
  CHECK(printed(R"(int result = printf("x", ++zero); printf("%d%d", zero, result);)") == "x10");
}

TEST_CASE("Each work-item's line is whole") {
  std::istringstream lines(
      printed(R"(int i = get_global_id(0); if (i % 3) printf("%s %d\n", i & 1 ? "odd" : "even", i);)", "", 1000));
  std::vector<std::string> actual;
  for (std::string line; std::getline(lines, line);) actual.push_back(line);
  std::vector<std::string> expected;
  for (int i = 0; i < 1000; ++i)
    if (i % 3 != 0) expected.push_back((i % 2 != 0 ? "odd " : "even ") + std::to_string(i));
  CHECK(std::ranges::is_permutation(actual, expected));
}

TEST_CASE("A full printf buffer fails the calls that do not fit, and no others") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global int* failed, int calls) {
      for (int i = 0; i < calls; ++i) *failed -= printf("%.0v16ld\n", (long16)0);
    })");
  const int calls = cl.deviceInfo<size_t>(CL_DEVICE_PRINTF_BUFFER_SIZE) / sizeof(cl_long16) + 1000;
  const Memory failed = cl.zeros<int>(1);
  const std::string text = captureOutput([&] { cl.run(kernel, {1}, {}, failed, calls); });
  const int failures = cl.download<int>(failed)[0];
  CHECK(failures > 0);
  CHECK(std::ranges::count(text, '\n') == calls - failures);
}

}  // namespace
}  // namespace moorea::test
