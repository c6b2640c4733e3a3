// An ordinary OpenCL application: on each device of the first platform, it sums numbers and checks the answer.
#include <CL/cl.h>

#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <vector>

namespace {

constexpr size_t kCount = 65536;
constexpr size_t kGroupSize = 64;

const char* source = R"(
  kernel void sum(global const uint* values, global uint* total, local uint* partial) {
    size_t id = get_local_id(0);
    partial[id] = values[get_global_id(0)];
    for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      if (id < step) partial[id] += partial[id + step];
    }
    if (id == 0) atomic_add(total, partial[0]);
  })";

void check(cl_int status, const char* step) {
  if (status == CL_SUCCESS) return;
  std::fprintf(stderr, "%s failed with OpenCL error %d; MOOREA_LOG=1 shows why\n", step, status);
  std::exit(EXIT_FAILURE);
}

cl_uint sumOn(cl_device_id device, std::vector<cl_uint>& values) {
  cl_int status = CL_SUCCESS;
  cl_context context = clCreateContext(nullptr, 1, &device, nullptr, nullptr, &status);
  check(status, "making a context");
  cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, nullptr, &status);
  check(status, "making a queue");
  cl_program program = clCreateProgramWithSource(context, 1, &source, nullptr, &status);
  check(status, "making a program");
  check(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "building");
  cl_kernel kernel = clCreateKernel(program, "sum", &status);
  check(status, "making a kernel");

  cl_uint total = 0;
  cl_mem input = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, kCount * sizeof(cl_uint), values.data(), &status);
  check(status, "making the input");
  cl_mem output = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(total), &total, &status);
  check(status, "making the output");
  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &input), "passing the input");
  check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &output), "passing the output");
  check(clSetKernelArg(kernel, 2, kGroupSize * sizeof(cl_uint), nullptr), "passing local memory");
  check(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &kCount, &kGroupSize, 0, nullptr, nullptr), "launching");
  check(clEnqueueReadBuffer(queue, output, CL_TRUE, 0, sizeof(total), &total, 0, nullptr, nullptr), "reading");

  clReleaseMemObject(output);
  clReleaseMemObject(input);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return total;
}

}  // namespace

int main() {
  cl_platform_id platform = nullptr;
  check(clGetPlatformIDs(1, &platform, nullptr), "finding a platform");
  cl_uint count = 0;
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count), "counting devices");
  std::vector<cl_device_id> devices(count);
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, count, devices.data(), nullptr), "listing devices");

  std::vector<cl_uint> values(kCount);
  std::iota(values.begin(), values.end(), 1);
  constexpr cl_uint kExpected = kCount * (kCount + 1) / 2;
  bool allRight = true;
  for (cl_device_id device : devices) {
    char name[256] = "";
    check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(name), name, nullptr), "naming a device");
    const cl_uint total = sumOn(device, values);
    std::printf("%s: 1 + 2 + ... + %zu = %u, %s\n", name, kCount, total, total == kExpected ? "right" : "WRONG");
    allRight &= total == kExpected;
  }
  return allRight ? EXIT_SUCCESS : EXIT_FAILURE;
}
