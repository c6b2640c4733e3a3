#include "conformance/api/waiting.h"

namespace moorea::test {
namespace {

Program fromSource(const Session& cl, const char* source) {
  return Program(create(clCreateProgramWithSource, cl.context, 1, &source, nullptr));
}

Program compiled(const Session& cl, const char* source) {
  Program program = fromSource(cl, source);
  ok(clCompileProgram(program, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr));
  return program;
}

cl_program_binary_type typeOf(const Session& cl, cl_program program) {
  return info<cl_program_binary_type>(clGetProgramBuildInfo, program, cl.device, CL_PROGRAM_BINARY_TYPE);
}

int resultOf(Session& cl, const Program& program) {
  const Memory out = cl.zeros<int>(1);
  cl.run(cl.kernel(program), {1}, {}, out);
  return cl.download<int>(out)[0];
}

TEST_CASE("A failed link returns a program that holds the log") {
  const Session cl;
  const Program object = compiled(cl, "int missing(void); kernel void k(global int* out) { *out = missing(); }");
  CHECK(typeOf(cl, object) == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
  expectStatus(statusOf(clCreateKernel, object, "k"), CL_INVALID_PROGRAM_EXECUTABLE);
  cl_int status = CL_SUCCESS;
  const Program linked(clLinkProgram(cl.context, 0, nullptr, "", 1, object.address(), nullptr, nullptr, &status));
  expectStatus(status, CL_LINK_PROGRAM_FAILURE);
  expectContains(cl.buildLog(linked), "missing");
}

TEST_CASE("The binary of a compiled object can be built") {
  Session cl;
  const Program program = cl.buildBinary(cl.binaryOf(compiled(cl, "kernel void k(global int* out) { *out = 4; }")));
  CHECK(typeOf(cl, program) == CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  CHECK(resultOf(cl, program) == 4);
}

TEST_CASE("A program is rebuilt only without kernels, and launches under way keep the old code") {
  Session cl;
  const Program program = cl.build("kernel void k(global int* out) { *out = VALUE; }", "-DVALUE=1");
  const Memory out = cl.zeros<int>(1);
  const Event gate = userEvent(cl);
  const auto rebuild = [&] { return clBuildProgram(program, 0, nullptr, "-DVALUE=2", nullptr, nullptr); };
  {
    const Kernel kernel = cl.kernel(program);
    setArguments(kernel, {out});
    enqueueGroup(cl.queue, kernel, 1, gate);
    expectStatus(rebuild(), CL_INVALID_OPERATION);
  }
  ok(rebuild());
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  expectSame(cl.download<int>(out), {1});
  CHECK(resultOf(cl, program) == 2);
}

TEST_CASE("A build's callback hears of a failure, and may release the program") {
  const Session cl;
  std::string log;
  const auto keepLog = [](cl_program program, void* kept) {
    *static_cast<std::string*>(kept) =
        info<std::string>(clGetProgramBuildInfo, program, testDevice(), CL_PROGRAM_BUILD_LOG);
    clReleaseProgram(program);
  };
  expectStatus(clBuildProgram(fromSource(cl, "kernel void k() { oops; }").release(), 0, nullptr, "", +keepLog, &log),
               CL_BUILD_PROGRAM_FAILURE);
  expectContains(log, "oops");
}

TEST_CASE("A clone starts with the kernel's arguments and then has its own") {
  Session cl;
  const Memory state = cl.zeros<cl_uint>(1);
  const Kernel original = cl.kernel(kStepSource);
  setArguments(original, {state, 2U});
  const Kernel clone(create(clCloneKernel, original));
  setArguments(original, {state, 5U});
  cl.launch(clone, {1});
  cl.launch(original, {1});
  expectSame(cl.download<cl_uint>(state), {2 * 31 + 5});
}

TEST_CASE("Every work-item runs once with a global offset and no local size") {
  Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(global int* out) {
      size_t x = get_global_id(0) - 5, y = get_global_id(1) - 6, z = get_global_id(2) - 7;
      out[(z * get_global_size(1) + y) * get_global_size(0) + x] += get_work_dim(); })");
  for (const Range& range : {Range{1, 1, 1}, Range{1009, 2, 1}, Range{3, 35, 11}, Range{192, 20, 1}}) {
    const size_t count = range[0] * range[1] * range[2];
    const Memory out = cl.zeros<int>(count);
    setArguments(kernel, {out});
    cl.launch(kernel, range, {}, {5, 6, 7});
    expectSame(cl.download<int>(out), std::vector(count, 3));
  }
}

TEST_CASE("A binary runs only on a device of its kind", "[once]") {
  const Session cpu(devices(CL_DEVICE_TYPE_CPU).front());
  const Session gpu(devices(CL_DEVICE_TYPE_GPU).front());
  const std::string binary = cpu.binaryOf(cpu.build(kStepSource));
  const auto* image = reinterpret_cast<const unsigned char*>(binary.data());
  const size_t size = binary.size();
  cl_int ofBinary = CL_SUCCESS;
  expectStatus(statusOf(clCreateProgramWithBinary, gpu.context, 1, &gpu.device, &size, &image, &ofBinary),
               CL_INVALID_BINARY);
  expectStatus(ofBinary, CL_INVALID_BINARY);
}

}  // namespace
}  // namespace moorea::test
