#include "conformance/support/offline.h"

#include <algorithm>

#include "conformance/support/process.h"

namespace moorea::test {
namespace {

TEST_CASE("offline devices build code objects for their own processor, and run nothing", "[once]") {
  expectContains(info<std::string>(clGetPlatformInfo, platform(), CL_PLATFORM_EXTENSIONS), "cl_amd_offline_devices");
  const Context context = offlineContext();
  const std::string processor = GENERATE("gfx600", "gfx90a", "gfx1100");
  cl_device_id device = deviceNamed(context, processor);
  CHECK(!info<cl_bool>(clGetDeviceInfo, device, CL_DEVICE_AVAILABLE));
  CHECK(std::ranges::count(devices(), device) == 0);
  expectStatus(statusOf(clCreateCommandQueue, context, device, 0), CL_INVALID_DEVICE);
  expectStatus(statusOf(clCreateContext, nullptr, 1, &device, nullptr, nullptr), CL_DEVICE_NOT_AVAILABLE);

  const Context own(create(clCreateContext, offlineProperties().data(), 1, &device, nullptr, nullptr));
  const char* source = "kernel void k(global int* out) { local int t[9]; t[*out] = 1; barrier(1); *out = t[3]; }";
  const Program program(create(clCreateProgramWithSource, own, 1, &source, nullptr));
  ok(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const Kernel kernel(create(clCreateKernel, program, "k"));
  CHECK(info<cl_ulong>(clGetKernelWorkGroupInfo, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE) == 36);
  const Scratch scratch;
  const std::string binary = scratch.write("k.co", Session().binaryOf(program));
  expectContains(outputOf({llvmTool("llvm-readelf"), "--notes", binary}), "amdgcn-amd-amdhsa--" + processor);
}

}  // namespace
}  // namespace moorea::test
