#include <map>

#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

Program fromSource(const Session& cl, const std::string& source) {
  const char* text = source.c_str();
  return Program(create(clCreateProgramWithSource, cl.context, 1, &text, nullptr));
}

Program compile(const Session& cl, const std::string& source, const std::string& options = "",
                const std::map<std::string, std::string>& headers = {}) {
  std::vector<Program> owned;
  std::vector<cl_program> programs;
  std::vector<const char*> names;
  for (const auto& [name, text] : headers) {
    programs.push_back(owned.emplace_back(fromSource(cl, text)));
    names.push_back(name.c_str());
  }
  Program program = fromSource(cl, source);
  ok(clCompileProgram(program, 0, nullptr, options.c_str(), names.size(), programs.data(), names.data(), nullptr,
                      nullptr));
  return program;
}

Build link(const Session& cl, const std::vector<cl_program>& inputs, const char* options = "") {
  Build build;
  build.program = Program(
      clLinkProgram(cl.context, 0, nullptr, options, inputs.size(), inputs.data(), nullptr, nullptr, &build.status));
  if (build.program) build.log = cl.buildLog(build.program);
  return build;
}

Program reloaded(const Session& cl, cl_program program) {
  const std::string binary = cl.binaryOf(program);
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  return Program(create(clCreateProgramWithBinary, cl.context, 1, &cl.device, &size, &bytes, nullptr));
}

TEST_CASE("Objects and libraries link, also from their binaries") {
  Session cl;
  const std::string shared = "inline int twice(int x) { return 2 * x; } extern constant int base;\n";
  const Program first = compile(cl, shared +
                                        "constant int base = 100; static int own(void) { return 1; }"
                                        "int one(void) { return twice(own()); }");
  const Program second = compile(cl,
                                 shared +
                                     "static int own(void) { return 10; }"
                                     "kernel void add(global int* out) { *out += twice(own()) + base; }",
                                 "-cl-opt-disable");
  const Build library = link(cl, {first, reloaded(cl, second)}, "-create-library");
  ok(library.status);
  const Program user = compile(cl,
                               "int one(void); kernel void add(global int*);"
                               "kernel void k(global int* out) { *out = one(); add(out); }");
  const Build program = link(cl, {user, reloaded(cl, library.program)}, "-cl-fast-relaxed-math");
  ok(program.status);
  CHECK(resultOf(cl, program.program) == 122);
  CHECK(info<size_t>(clGetProgramInfo, program.program, CL_PROGRAM_NUM_KERNELS) == 2);
}

TEST_CASE("Headers given with a program come before those on disk", "[once]") {
  Session cl;
  const Scratch scratch;
  scratch.write("lib/a.h", "#define A 1000");
  scratch.write("c.h", "#define C 3");
  const Program object =
      compile(cl, storing("A + B + C", "#include <lib/a.h>"), "-I " + scratch.path(),
              {{"lib/a.h", "#include \"b.h\"\n#include \"c.h\"\n#define A 100"}, {"lib/b.h", "#define B 20"}});
  CHECK(resultOf(cl, link(cl, {object}).program) == 123);
}

TEST_CASE("A missing or doubled definition fails the link, by name") {
  const Session cl;
  const Program user = compile(cl, storing("value()", "int value(void);"));
  const Program provider = compile(cl, "int value(void) { return 1; }");
  for (const Build& build : {link(cl, {user}), link(cl, {user, provider, provider})}) {
    expectStatus(build.status, CL_LINK_PROGRAM_FAILURE);
    expectContains(build.log, "'value'");
  }
  expectStatus(link(cl, {user, provider}, "-D X").status, CL_INVALID_LINKER_OPTIONS);
}

TEST_CASE("Each object keeps its own printf formats") {
  Session cl;
  const Program callee = compile(cl, "void say(int n) { printf(\"callee %d\\n\", n); }");
  const Program caller =
      compile(cl, "void say(int); kernel void k(global int* out) { printf(\"caller\\n\"); say(2); }");
  const Build program = link(cl, {callee, caller});
  CHECK(captureOutput([&] { resultOf(cl, program.program); }) == "caller\ncallee 2\n");
}

TEST_CASE("Arguments and attributes are described, in a reloaded binary too") {
  const Session cl;
  const Program built = cl.build(R"(
    typedef struct { int a; } Single;
    typedef image2d_t Picture;
    kernel __attribute__((reqd_work_group_size(4, 2, 1), vec_type_hint(ushort8)))
    void k(global const float4* restrict in, volatile local unsigned int* tile, constant Single* table, Single one,
           Picture picture, sampler_t sampler) {})",
                                 "-cl-kernel-arg-info");
  const Kernel kernel = cl.kernel(cl.buildBinary(cl.binaryOf(built)));
  CHECK(info<std::string>(clGetKernelInfo, kernel, CL_KERNEL_ATTRIBUTES) ==
        "reqd_work_group_size(4,2,1) vec_type_hint(ushort8)");

  const auto check = [&](cl_uint index, const std::string& declaration, cl_uint space, cl_bitfield qualifiers) {
    const auto text = [&](cl_uint name) { return info<std::string>(clGetKernelArgInfo, kernel, index, name); };
    CHECK(text(CL_KERNEL_ARG_TYPE_NAME) + ' ' + text(CL_KERNEL_ARG_NAME) == declaration);
    CHECK(info<cl_uint>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER) == space);
    CHECK(info<cl_bitfield>(clGetKernelArgInfo, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER) == qualifiers);
  };
  check(0, "float4* in", CL_KERNEL_ARG_ADDRESS_GLOBAL, CL_KERNEL_ARG_TYPE_CONST | CL_KERNEL_ARG_TYPE_RESTRICT);
  check(1, "uint* tile", CL_KERNEL_ARG_ADDRESS_LOCAL, CL_KERNEL_ARG_TYPE_VOLATILE);
  check(2, "Single* table", CL_KERNEL_ARG_ADDRESS_CONSTANT, CL_KERNEL_ARG_TYPE_CONST);
  check(3, "Single one", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
  check(4, "image2d_t picture", CL_KERNEL_ARG_ADDRESS_GLOBAL, 0);
  check(5, "sampler_t sampler", CL_KERNEL_ARG_ADDRESS_PRIVATE, 0);
}

}  // namespace
}  // namespace moorea::test
