// The optional parts of the API.
#include <CL/cl_ext.h>

#include "conformance/api/waiting.h"
#include "conformance/support/process.h"

namespace moorea::test {
namespace {

template <class Function>
Function* extension(const char* name) {
  return reinterpret_cast<Function*>(clGetExtensionFunctionAddressForPlatform(platform(), name));
}

TEST_CASE("A kernel follows pointers through shared virtual memory") {
  Session cl;
  struct Node {
    Node* next;
    cl_long value;
  };
  const auto allocate = [&] {
    return static_cast<Node*>(clSVMAlloc(cl.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, 2 * sizeof(Node), 0));
  };
  Node* const first = allocate();
  Node* const second = allocate();
  first[1] = {second, 1};
  second[0] = {first, 20};
  first[0] = {nullptr, 300};
  const Kernel kernel = cl.kernel(R"(
      typedef struct Node { global struct Node* next; long value; } Node;
      kernel void k(global void* start, global long* sum) {
        for (global Node* node = start; node; node = node->next) *sum += node->value; })");
  second[1].value = 0;
  const Memory sum(create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof(cl_long), &second[1].value));
  CHECK(info<cl_bool>(clGetMemObjectInfo, sum, CL_MEM_USES_SVM_POINTER));
  ok(clSetKernelArgSVMPointer(kernel, 0, first + 1));
  ok(clSetKernelArg(kernel, 1, sizeof(cl_mem), sum.address()));
  cl.launch(kernel, {1});
  CHECK(second[1].value == 321);

  Node outside{};
  expectStatus(clSetKernelArgSVMPointer(kernel, 0, &outside), CL_INVALID_ARG_VALUE);
  expectStatus(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, first + 1, second, 2 * sizeof(Node), 0, nullptr, nullptr),
               CL_INVALID_VALUE);
  ok(clEnqueueSVMMemcpy(cl.queue, CL_TRUE, &outside, first, sizeof outside, 0, nullptr, nullptr));
  CHECK(outside.value == 300);
  clSVMFree(cl.context, first);
  clSVMFree(cl.context, second);
  expectStatus(cl.tryLaunch(kernel, {1}), CL_INVALID_KERNEL_ARGS);
}

TEST_CASE("A command buffer replays the arguments that it was recorded with") {
  const Session cl;
  const Kernel kernel = cl.kernel(kStepSource);
  const Memory state = cl.zeros<cl_uint>(1);
  auto* const buffer =
      create(extension<decltype(clCreateCommandBufferKHR)>("clCreateCommandBufferKHR"), 1, cl.queue.address(), nullptr);
  const auto record = [&](cl_uint step) {
    const size_t one = 1;
    setArguments(kernel, {state, step});
    return extension<decltype(clCommandNDRangeKernelKHR)>("clCommandNDRangeKernelKHR")(
        buffer, nullptr, nullptr, kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr, nullptr);
  };
  const auto enqueue = [&] {
    return extension<decltype(clEnqueueCommandBufferKHR)>("clEnqueueCommandBufferKHR")(0, nullptr, buffer, 0, nullptr,
                                                                                       nullptr);
  };
  ok(record(1));
  ok(record(2));
  expectStatus(enqueue(), CL_INVALID_OPERATION);
  ok(extension<decltype(clFinalizeCommandBufferKHR)>("clFinalizeCommandBufferKHR")(buffer));
  expectStatus(record(3), CL_INVALID_OPERATION);
  ok(enqueue());
  ok(enqueue());
  ok(extension<decltype(clReleaseCommandBufferKHR)>("clReleaseCommandBufferKHR")(buffer));
  expectSame(cl.download<cl_uint>(state), {((1 * 31 + 2) * 31 + 1) * 31 + 2});
}

TEST_CASE("A sub-device runs kernels, and lives as long as its context", "[cpu]") {
  const auto units = info<cl_uint>(clGetDeviceInfo, testDevice(), CL_DEVICE_MAX_COMPUTE_UNITS);
  const cl_device_partition_property one[] = {CL_DEVICE_PARTITION_BY_COUNTS, 1, 0, 0};
  cl_device_id part = nullptr;
  expectStatus(clCreateSubDevices(testDevice(), one, 1, &part, nullptr), units > 1 ? CL_SUCCESS : CL_INVALID_VALUE);
  if (!part) return;
  Session cl(part);
  ok(clReleaseDevice(part));
  CHECK(cl.deviceInfo<cl_uint>(CL_DEVICE_MAX_COMPUTE_UNITS) == 1);
  CHECK(cl.deviceInfo<cl_device_id>(CL_DEVICE_PARENT_DEVICE) == testDevice());
  const Memory state = cl.zeros<cl_uint>(1 << 16);
  cl.run(cl.kernel(kStepSource), {1 << 16}, {}, state, 4U);
  expectSame(cl.download<cl_uint>(state), std::vector(1 << 16, 4U));
}

TEST_CASE("OpenCL C 3.0 kernels take a partial last group") {
  Session cl;
  const char* source = "kernel void k(global int* out) { out[get_global_id(0)] = get_local_size(0); }";
  const Memory out = cl.zeros<int>(128);
  cl.run(cl.kernel(source, "-cl-std=CL3.0"), {100}, {48}, out);
  expectSame(cl.download<int>(out), tabulate<int>(128, [](size_t i) { return i < 96 ? 48 : i < 100 ? 4 : 0; }));
  const Kernel uniform = cl.kernel(source, "-cl-std=CL3.0 -cl-uniform-work-group-size");
  setArguments(uniform, {out});
  expectStatus(cl.tryLaunch(uniform, {100}, {48}), CL_INVALID_WORK_GROUP_SIZE);
}

TEST_CASE("A SPIR-V program takes its specialization constants at each build") {
  Session cl;
  const Scratch folder;
  outputOf({"spirv-as", "--target-env", "spv1.0", "-o", folder.path("k.spv"), folder.write("k.spvasm", R"(
      OpCapability Addresses
      OpCapability Kernel
      OpMemoryModel Physical64 OpenCL
      OpEntryPoint Kernel %k "k"
      OpDecorate %value SpecId 5
      %void = OpTypeVoid
      %uint = OpTypeInt 32 0
      %pointer = OpTypePointer CrossWorkgroup %uint
      %signature = OpTypeFunction %void %pointer
      %value = OpSpecConstant %uint 11
      %k = OpFunction %void None %signature
      %out = OpFunctionParameter %pointer
      %entry = OpLabel
      OpStore %out %value
      OpReturn
      OpFunctionEnd)")});
  const std::string module = readFile(folder.path("k.spv"));
  expectStatus(statusOf(clCreateProgramWithIL, cl.context, module.data(), module.size() - 4), CL_INVALID_VALUE);
  const Program program(create(clCreateProgramWithIL, cl.context, module.data(), module.size()));
  CHECK(infoList<char>(clGetProgramInfo, program, CL_PROGRAM_IL).size() == module.size());

  const Memory out = cl.zeros<cl_uint>(1);
  const auto result = [&] {
    ok(clBuildProgram(program, 0, nullptr, nullptr, nullptr, nullptr));
    cl.run(cl.kernel(program), {1}, {}, out);
    return cl.download<cl_uint>(out)[0];
  };
  CHECK(result() == 11);
  const cl_uint value = 42;
  expectStatus(clSetProgramSpecializationConstant(program, 6, sizeof value, &value), CL_INVALID_SPEC_ID);
  expectStatus(clSetProgramSpecializationConstant(program, 5, 1, &value), CL_INVALID_VALUE);
  ok(clSetProgramSpecializationConstant(program, 5, sizeof value, &value));
  CHECK(result() == 42);
}

TEST_CASE("The sub-group queries agree with what kernels see") {
  Session cl;
  const Kernel kernel = cl.kernel(
      "kernel void k(global ulong* out) { out[0] = get_max_sub_group_size(); out[1] = get_num_sub_groups(); }",
      "-cl-std=CL3.0");
  const Range group{20, 5};
  const Memory out = cl.zeros<size_t>(2);
  cl.run(kernel, group, group, out);
  const auto query = [&](cl_kernel_sub_group_info name) {
    return info<size_t>(clGetKernelSubGroupInfo, kernel, cl.device, name, 2 * sizeof(size_t), group.data());
  };
  expectSame(cl.download<size_t>(out),
             {query(CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE), query(CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE)});
}

}  // namespace
}  // namespace moorea::test
