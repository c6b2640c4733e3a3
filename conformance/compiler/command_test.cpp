#include <nlohmann/json.hpp>

#include "conformance/compiler/helpers.h"
#include "conformance/support/offline.h"

namespace moorea::test {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kTables = R"(
  typedef struct { char flag; float3 position; } Particle;
  kernel void k(global int* out, char step, Particle particle) {
    int table[N];
    local int tile[TILE];
    for (int i = 0; i < N; i++) table[i] = i * step;
    tile[out[0]] = table[out[1]] + particle.flag;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = tile[out[2]];
  })";

// Keeps N vectors of 16 alive at once.
constexpr std::string_view kRegisters = R"(
  kernel void k(volatile global float16* data) {
    float16 held[N];
    data += get_global_id(0);
    _Pragma("unroll") for (int i = 0; i < N; i++) held[i] = *data;
    _Pragma("unroll") for (int i = 0; i < N; i++) *data = held[i];
  })";

std::string succeed(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), buildPath("bin/moorea"));
  return outputOf(arguments);
}

Json inspect(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"inspect", "--json"});
  return Json::parse(succeed(arguments));
}

uint64_t numberAfter(const std::string& text, const std::string& label) {
  return std::stoull(text.substr(text.rfind(label) + label.size()));
}

void expectJson(const Json& actual, const Json& expected, Where where = Where::current()) {
  expect(actual == expected, actual.dump() + " is not " + expected.dump(), where);
}

TEST_CASE("inspect gives the code object's figures and LLVM's occupancy") {
  const std::string target = GENERATE("gfx600", "gfx900", "gfx1030", "gfx1100");
  const auto [text, size] =
      GENERATE(std::pair(kTables, "N=300"), std::pair(kRegisters, "N=5"), std::pair(kRegisters, "N=18"));
  CAPTURE(target, size);
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", text);
  const std::string binary = scratch.path("k.bin");
  succeed({"compile", source, "--target", target, "-D", size, "-DTILE=5000", "-o", binary});
  const std::string notes = outputOf({llvmTool("llvm-readelf"), "--notes", binary});
  const std::string assembly = succeed({"compile", source, "-t", target, "-D", size, "-DTILE=5000", "--emit", "asm"});

  for (const Json& report : {inspect({source, "-t", target, "-D", size, "-DTILE=5000"}), inspect({binary})}) {
    const Json& kernel = report["kernels"][0];
    for (const auto& [ours, theirs] : {std::pair("vgprs", ".vgpr_count:"),
                                       {"sgprs", ".sgpr_count:"},
                                       {"vgpr_spills", ".vgpr_spill_count:"},
                                       {"private_bytes", ".private_segment_fixed_size:"},
                                       {"local_bytes", ".group_segment_fixed_size:"},
                                       {"kernarg_size", ".kernarg_segment_size:"},
                                       {"kernarg_align", ".kernarg_segment_align:"}})
      expectJson({ours, kernel[ours]}, {ours, numberAfter(notes, theirs)});
    expectJson(kernel["occupancy"]["waves"], numberAfter(assembly, "; Occupancy:"));
  }
}

TEST_CASE("inspect names variables and offsets") {
  const Scratch scratch;
  const Json report = inspect({scratch.write("k.cl", kTables), "-DN=300", "-DTILE=100"});
  const Json& kernel = report["kernels"][0];
  expectJson(kernel["private_variables"], R"([{"name": "table", "bytes": 1200}])"_json);
  expectJson(kernel["local_variables"], R"([{"name": "tile", "bytes": 400}])"_json);
  expectJson(kernel["args"][2], R"({"name": "particle", "type": "Particle", "offset": 16, "size": 32})"_json);
  expectJson(report["structs"][0]["fields"][1],
             R"({"name": "position", "type": "float3", "offset": 16, "size": 16})"_json);
}

TEST_CASE("inspect agrees with the driver") {
  const std::string target = GENERATE("gfx600", "gfx900", "gfx1030", "gfx1100");
  const Scratch scratch;
  const Json kernel = inspect({scratch.write("k.cl", kTables), "-t", target, "-DN=300", "-DTILE=100"})["kernels"][0];

  const Context context = offlineContext();
  cl_device_id device = deviceNamed(context, target);
  const char* source = kTables.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): it views a literal.
  const Program program(create(clCreateProgramWithSource, context, 1, &source, nullptr));
  ok(clBuildProgram(program, 1, &device, "-DN=300 -DTILE=100", nullptr, nullptr));
  const Kernel built(create(clCreateKernel, program, "k"));
  expectJson(kernel["private_bytes"],
             info<cl_ulong>(clGetKernelWorkGroupInfo, built, device, CL_KERNEL_PRIVATE_MEM_SIZE));
  expectJson(kernel["local_bytes"], info<cl_ulong>(clGetKernelWorkGroupInfo, built, device, CL_KERNEL_LOCAL_MEM_SIZE));
  expectJson(kernel["max_group_size"],
             info<size_t>(clGetKernelWorkGroupInfo, built, device, CL_KERNEL_WORK_GROUP_SIZE));
}

TEST_CASE("inspect compares targets, sweeps a macro and enforces limits") {
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", kRegisters);
  const Json targets = inspect({source, "-DN=5", "-t", "tahiti", "-t", "cpu"})["targets"];
  expectJson({targets[0]["target"], targets[1]["target"]}, {"gfx600", "cpu"});
  expectContains(succeed({"inspect", source, "-DN=5"}), "vector registers\n");
  expectContains(succeed({"inspect", source, "--sweep", "N=5,18"}), "N=18 is the first that spills registers");

  expectExit(runMoorea({"inspect", source, "-DN=5", "--max-spills", "0", "--max-private", "0"}), 0);
  expectExit(runMoorea({"inspect", source, "-DN=18", "--max-spills", "0"}), 1, "--max-spills is 0");
  expectExit(runMoorea({"inspect", source, "-DN=18", "--max-private", "8"}), 1, "--max-private is 8");
}

TEST_CASE("A binary from compile runs") {
  const Scratch scratch;
  scratch.write("my headers/text.h", "#define SIZE sizeof(TEXT)");
  const std::string binary = succeed({"compile", scratch.write("k.cl", storing("SIZE", "#include <text.h>")), "-I",
                                      scratch.path("my headers"), "-D", R"(TEXT="a, \"b\"")"});
  Session cl;
  CHECK(resultOf(cl, cl.buildBinary(binary)) == sizeof "a, \"b\"");
}

TEST_CASE("Cypress is compiled for and inspected") {
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", storing("tile[out[get_global_id(0)]]", "#define tile (out + 1)"));
  succeed({"compile", source, "-t", "cypress", "-o", scratch.path("k.o")});
  expectContains(outputOf({llvmTool("llvm-readelf"), "-S", scratch.path("k.o")}), ".AMDGPU.config");
  expectJson(
      inspect({source, "-t", "cypress"})["kernels"][0]["vgprs"],
      numberAfter(succeed({"compile", source, "-t", "cypress", "--emit", "asm"}), ".long\t166100\n\t.long\t") & 0xff);
}

TEST_CASE("header gives C and C++ the device's layout") {
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", R"(
    struct __attribute__((packed)) Tight { char c; int i; };
    typedef struct { uchar u; float3 v[2]; struct Tight t; union { short s; double d; }; struct { char x; long y; } in;
                     char far __attribute__((aligned(64))); } Mixed;)");
  succeed({"header", source, "-o", scratch.path("k.h")});
  const std::string user = scratch.write("user.c", R"(
    #include "k.h"
    static_assert(sizeof(struct Tight) == 5 && offsetof(Mixed, v) == 16 && offsetof(Mixed, t) == 48, "");
    static_assert(offsetof(Mixed, d) == 56 && offsetof(Mixed, in.y) == 72 && offsetof(Mixed, far) == 128, "");
    static_assert(sizeof(Mixed) == 192, "");)");
  for (const char* language : {"c", "c++"})
    expectExit(runCommand({llvmTool("clang"), "-x", language, "-fsyntax-only", "-Wall", "-Werror",
                           "-DCL_TARGET_OPENCL_VERSION=300", user}),
               0);
}

TEST_CASE("devices lists what the driver has, and says what it has not") {
  const Json listed =
      Json::parse(outputOf({buildPath("bin/moorea"), "devices", "--json"}, {"MOOREA_DEVICES=gfx900,abacus"}));
  expectJson(listed["devices"][0]["name"], Session().deviceInfo<std::string>(CL_DEVICE_NAME));
  expectContains(listed["missing"].dump(), "abacus");
}

TEST_CASE("An application with a fault", "[.]") {
  Session cl;
  const Kernel kernel = cl.kernel("kernel void k(global int* out) {\n  out[get_global_id(0)] = 1;\n}");
  for (int launch = 0; launch < 2; ++launch) cl.run(kernel, {64}, {64}, cl.zeros<int>(63));
}

TEST_CASE("check and profile report on an unchanged application") {
  const Scratch scratch;
  const std::string application = buildPath("conformance/command_test");
  expectExit(runMoorea({"check", "--", application, "An application with a fault"}), 1,
             "write at <source>:2 by work-item (63, 0, 0)\n      out[get_global_id(0)] = 1;\n\n1 problem found");
  expectExit(runMoorea({"check", "--", "sh", "-c", "exit 7"}), 7, "nothing was checked");
  expectExit(runMoorea({"check", "--", scratch.path("absent")}), 2, "cannot run");

  expectExit(runMoorea({"profile", "--json", "-o", scratch.path("counts"), "--timeline", scratch.path("times"), "--",
                        application, "An application with a fault"}),
             0);
  const Json kernel = Json::parse(readFile(scratch.path("counts")))["kernels"][0];
  expectJson({kernel["name"], kernel["launches"], kernel["groups"]}, {"k", 2, 2});
  expectContains(kernel["lines"].dump(), R"("global_accesses":2,)");
  expectContains(Json::parse(readFile(scratch.path("times"))).dump(), R"("name":"k")");
}

TEST_CASE("Faults in the input are named, with an exit status for each kind") {
  const Scratch scratch;
  const std::string source = scratch.write("k.cl", storing("1"));
  expectExit(runMoorea({"compile", scratch.write("bad.cl", "\nkernel oops")}), 1, "bad.cl:2:8: error");
  expectExit(runMoorea({"compile", source, "-t", "gfx901"}), 1, "unknown target 'gfx901'");
  expectExit(runMoorea({"inspect", scratch.write("cut.bin", succeed({"compile", source}).substr(0, 900))}), 1,
             "cut short");
  expectExit(runMoorea({"compile", scratch.path("absent.cl")}), 2, "No such file");
  expectExit(runMoorea({"compile", source, "-o", "/dev/full"}), 2, "No space left");
  expectExit(runMoorea({"inspect", source, "--sweep", "N"}), 2, "N=64,128,256");
  expectExit(runMoorea({"inspect", source, "--kernel", "other"}), 2, "no kernel 'other'");
  expectExit(runMoorea({"inspect", source, "--max-spills", "-1"}), 2, "--max-spills");
  expectExit(runMoorea({"frobnicate"}), 2);
}

}  // namespace
}  // namespace moorea::test
