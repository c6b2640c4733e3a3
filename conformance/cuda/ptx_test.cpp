// The code that is made for NVIDIA cards. None of this needs one.
#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

Finished compileFor(const std::string& target, std::string_view source, const std::string& options = "") {
  const Scratch folder;
  return runMoorea(
      {"compile", "--target", target, "--emit", "asm", "--options=-w " + options, folder.write("k.cl", source)});
}

std::string ptxOf(std::string_view source, const std::string& options = "") {
  const Finished finished = compileFor("sm_90", source, options);
  expectExit(finished, 0);
  return finished.output;
}

void expectLacks(std::string_view text, const std::string& part, Where where = Where::current()) {
  expect(text.find(part) == std::string_view::npos, "the code has " + part, where);
}

TEST_CASE("The parameters of a PTX kernel cover its kernarg segment") {
  const std::string ptx = ptxOf("kernel void k(char a, global float* x, float4 b) { x[get_global_id(0)] = a + b.w; }");
  expectContains(ptx, ".target sm_90");
  expectContains(ptx, ".b8 k_k_param_0[8]");
  expectContains(ptx, ".b8 k_k_param_2[136]");
  expectContains(ptx, "%ctaid.x");
  expectLacks(ptx, ".local");
}

TEST_CASE("All local memory is dynamic shared memory") {
  const std::string ptx = ptxOf(R"(
    kernel void k(global int* out, local int* passed) {
      local int declared[20000];
      declared[out[0]] = passed[out[1]];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = declared[out[2]];
    })",
                                GENERATE("", "-cl-opt-disable"));
  expectContains(ptx, ".extern .shared");
  expectContains(ptx, "bar.sync");
  expectLacks(ptx, "declared");
}

TEST_CASE("An atomic is not waited for, unless its result or a fence needs it") {
  const auto with = [](const std::string& body) { return ptxOf("kernel void k(global int* p) {" + body + "}"); };
  expectContains(with("atomic_min(p, 3);"), "red.global.min.s32");
  expectLacks(with("p[1] = atomic_min(p, 3);"), "red.global");
  expectLacks(with("atomic_min(p, 3); mem_fence(CLK_GLOBAL_MEM_FENCE);"), "red.global");
}

TEST_CASE("Constant and restricted memory go through the read-only cache, and no other does") {
  const auto reading = [](const std::string& parameter) {
    return ptxOf("kernel void k(global int* out, " + parameter + " in) { out[0] = in[get_global_id(0)]; }");
  };
  expectContains(reading("constant int*"), "ld.global.nc");
  expectContains(reading("global const int* restrict"), "ld.global.nc");
  expectLacks(reading("global const int*"), "ld.global.nc");
  expectLacks(ptxOf("constant int t[] = {3, 1, 4}; kernel void k(global int* out) { *out = t[*out]; }"), ".const");
}

TEST_CASE("Division is as fast as the options allow") {
  constexpr std::string_view kSource = "kernel void k(global float* x) { x[0] = sqrt(x[1] / x[2]); }";
  expectContains(ptxOf(kSource), "div.full.f32");
  const std::string exact = ptxOf(kSource, "-cl-fp32-correctly-rounded-divide-sqrt");
  expectContains(exact, "div.rn.f32");
  expectContains(exact, "sqrt.rn.f32");
}

TEST_CASE("Only native functions use the rough sine") {
  expectContains(ptxOf("kernel void k(global float2* x) { *x = native_sin(*x); }"), "sin.approx");
  expectLacks(ptxOf("kernel void k(global float* x) { *x = sin(*x); }"), "sin.approx");
}

TEST_CASE("No 16-bit abs is left for NVIDIA's compiler to get wrong") {
  expectLacks(ptxOf("kernel void k(global long* out, short x) { *out = (short)abs(x); }"), "abs.s16");
}

TEST_CASE("An unknown NVIDIA target is refused, with the known ones") {
  expectExit(compileFor("sm_35", "kernel void k() {}"), 1, "sm_70");
}

}  // namespace
}  // namespace moorea::test
