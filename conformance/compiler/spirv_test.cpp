#include "conformance/support/spirv.h"
#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

// `body` is the code of kernel `k`, whose argument %out points to an %int.
std::string assembled(const std::string& decorations, const std::string& declarations, const std::string& body) {
  const Scratch scratch;
  const std::string text = R"(OpCapability Addresses
    OpCapability SubgroupDispatch
    OpCapability Kernel
    OpCapability Int64
    OpMemoryModel Physical64 OpenCL
    OpEntryPoint Kernel %k "k" )" +
                           decorations + R"(
    %void = OpTypeVoid
    %bool = OpTypeBool
    %int = OpTypeInt 32 0
    %pointer = OpTypePointer CrossWorkgroup %int
    %signature = OpTypeFunction %void %pointer
    %zero = OpConstantNull %int
    %five = OpConstant %int 5 )" +
                           declarations + R"(
    %k = OpFunction %void None %signature
    %out = OpFunctionParameter %pointer
    %entry = OpLabel )" + body +
                           " OpReturn OpFunctionEnd";
  outputOf({"spirv-as", "--target-env", "spv1.4", scratch.write("k.spvasm", text), "-o", scratch.path("k.spv")});
  return readFile(scratch.path("k.spv"));
}

TEST_CASE("Clang's SPIR-V runs, with every address space, structs and builtins") {
  const std::string module = spirvOf(R"(
    typedef struct { char tag; int scale; } Settings;
    constant int primes[4] = {2, 3, 5, 7};
    kernel void k(global int* out, Settings settings, local int* passed) {
      local int total;
      int id = get_local_id(0), own[4];
      vstore4(vload4(0, primes), 0, own);
      if (id == 0) total = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      passed[id] = own[id] * settings.scale;
      atomic_add(&total, id);
      barrier(CLK_LOCAL_MEM_FENCE);
      float whole;
      fract(id + 0.5f, &whole);
      out[id] = passed[3 - id] + total + settings.tag * (int)whole;
    })",
                                     {GENERATE("-O0", "-O2")});
  struct {
    cl_char tag = 1;
    cl_int scale = 100;
  } settings;
  Session cl;
  const Memory out = cl.zeros<int>(4);
  cl.run(cl.kernel(built(cl, loadSpirv(cl, module))), {4}, {4}, out, settings, Local{16});
  expectSame(cl.download<int>(out), {706, 507, 308, 209});
}

TEST_CASE("Loops whose counters Clang has widened count as before") {
  Session cl;
  const Kernel kernel = cl.kernel(built(cl, loadSpirv(cl, spirvOf(R"(
    kernel void k(global long* out, global int* table, int first, int end, long beyond) {
      for (int i = first; i < end; i++) out[0] += table[i + 2];
      for (long i = beyond - 2; i != beyond; i++) out[1] = out[1] * table[0] + i;
    })"))));
  const Memory out = cl.zeros<int64_t>(2);
  cl.run(kernel, {1}, {}, out, cl.upload<int>({1, 20, 300, 4000, 50000}), -1, 2, (int64_t{1} << 31) + 1);
  expectSame<int64_t>(cl.download<int64_t>(out), {4320, (int64_t{1} << 32) - 1});
}

TEST_CASE("printf works from SPIR-V") {
  Session cl;
  const Program program =
      built(cl, loadSpirv(cl, spirvOf(R"(kernel void k(global int* out) { printf("%d %s", *out + 4, "ok"); })")));
  CHECK(captureOutput([&] { resultOf(cl, program); }) == "4 ok");
}

TEST_CASE("What the translator lacks is rewritten") {
  const std::string module = assembled("", R"(
    %pair = OpTypeStruct %int %int
    %twin = OpTypeStruct %int %int
    %own = OpTypePointer Function %int)",
                                       R"(
    %variable = OpVariable %own Function %five
    %start = OpLoad %int %variable
    %far = OpPtrAccessChain %pointer %out %start
    %distance = OpPtrDiff %int %far %out
    %differs = OpPtrNotEqual %bool %far %out
    %chosen = OpSelect %int %differs %distance %zero
    %made = OpCompositeConstruct %pair %zero %chosen
    %copied = OpCopyLogical %twin %made
    %second = OpCompositeExtract %int %copied 1
    %sum = OpIAdd %int %second %start
    OpStore %variable %sum
    OpCopyMemory %out %variable Aligned 4 Volatile)");
  Session cl;
  const Program program = built(cl, loadSpirv(cl, module));
  for (int launch = 0; launch < 2; ++launch) CHECK(resultOf(cl, program) == 10);
}

TEST_CASE("Specialisation constants have their defaults until they are set") {
  const std::string module = assembled("OpDecorate %number SpecId 7 OpDecorate %wanted SpecId 8",
                                       "%number = OpSpecConstant %int 40 %wanted = OpSpecConstantFalse %bool",
                                       "%value = OpSelect %int %wanted %number %five OpStore %out %value");
  Session cl;
  CHECK(resultOf(cl, built(cl, loadSpirv(cl, module))) == 5);
  Program program = loadSpirv(cl, module);
  const cl_int number = -42;
  const cl_uchar wanted = 1;
  ok(clSetProgramSpecializationConstant(program, 7, sizeof number, &number));
  ok(clSetProgramSpecializationConstant(program, 8, sizeof wanted, &wanted));
  expectStatus(clSetProgramSpecializationConstant(program, 9, sizeof number, &number), CL_INVALID_SPEC_ID);
  program = built(cl, std::move(program));
  CHECK(resultOf(cl, program) == -42);
}

TEST_CASE("A damaged module is refused with a reason", "[once]") {
  Session cl;
  const std::string module = assembled("", "", "OpStore %out %five");
  for (size_t size = 1; size < module.size(); size += 3)
    expectStatus(statusOf(clCreateProgramWithIL, cl.context, module.data(), size), CL_INVALID_VALUE);
  expectContains(cl.takeMessages(), "invalid SPIR-V");
}

TEST_CASE("The command takes SPIR-V", "[once]") {
  const Scratch scratch;
  expectContains(runMoorea({"inspect", scratch.write("k.spv", spirvOf(storing("1")))}).output, "kernel k");
}

}  // namespace
}  // namespace moorea::test
