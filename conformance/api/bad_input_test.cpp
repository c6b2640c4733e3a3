#include <CL/cl_icd.h>

#include <array>
#include <bit>

#include "conformance/api/waiting.h"

namespace moorea::test {
namespace {

using Triple = std::array<size_t, 3>;

constexpr size_t kHuge = SIZE_MAX - 3;
constexpr size_t kHalf = size_t{1} << 63;

/// The driver's own table: the loader answers for some null handles itself.
const cl_icd_dispatch& driver() { return **reinterpret_cast<const cl_icd_dispatch* const*>(platform()); }

// All parameters are integers or pointers, and a callee ignores those beyond its own.
using AnyEntryPoint = void (*)(const void*, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t,
                               size_t, size_t, size_t, size_t);

[[clang::no_sanitize("function")]] void callWithZeros(AnyEntryPoint entry, const void* subject) {
  entry(subject, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0);
}

TEST_CASE("No dispatch slot is empty", "[once]") {
  const auto slots = std::bit_cast<std::array<void*, sizeof(cl_icd_dispatch) / sizeof(void*)>>(driver());
  for (size_t slot = 0; slot < slots.size(); ++slot) expect(slots[slot], "slot " + std::to_string(slot) + " is empty");
}

TEST_CASE("Every entry point survives zeros for all its arguments, after any kind of handle", "[once]") {
  const Session cl;
  const Program program = cl.build(kStepSource);
  const Kernel kernel = cl.kernel(program);
  const Memory buffer = cl.zeros<int>(4);
  const Event event = marker(cl.queue);
  const Sampler sampler(create(clCreateSamplerWithProperties, cl.context, nullptr));
  const void* const subjects[] = {nullptr, platform(), cl.device, cl.context, cl.queue,
                                  program, kernel,     buffer,    event,      sampler};

  // These would change the objects, or take an array or a string first.
  cl_icd_dispatch table = driver();
  table.clRetainContext = table.clReleaseContext = nullptr;
  table.clRetainCommandQueue = table.clReleaseCommandQueue = nullptr;
  table.clRetainMemObject = table.clReleaseMemObject = nullptr;
  table.clRetainSampler = table.clReleaseSampler = nullptr;
  table.clRetainProgram = table.clReleaseProgram = nullptr;
  table.clRetainKernel = table.clReleaseKernel = nullptr;
  table.clRetainEvent = table.clReleaseEvent = nullptr;
  table.clCreateSamplerWithProperties = nullptr;
  table.clCloneKernel = nullptr;
  table.clCreateContext = nullptr;
  table.clCreateContextFromType = nullptr;
  table.clGetExtensionFunctionAddress = nullptr;
  table.clCreateUserEvent = nullptr;

  for (AnyEntryPoint entry : std::bit_cast<std::array<AnyEntryPoint, sizeof table / sizeof(void*)>>(table))
    for (const void* subject : subjects)
      if (entry) callWithZeros(entry, subject);
  expectSame(cl.download<int>(buffer), {0, 0, 0, 0});
}

TEST_CASE("A handle of the wrong kind gets the code of the right kind, and a reason", "[once]") {
  Session cl;
  void* const wrong = cl.context.get();
  expectStatus(clRetainCommandQueue(static_cast<cl_command_queue>(wrong)), CL_INVALID_COMMAND_QUEUE);
  expectStatus(clReleaseMemObject(static_cast<cl_mem>(wrong)), CL_INVALID_MEM_OBJECT);
  expectStatus(clReleaseEvent(static_cast<cl_event>(wrong)), CL_INVALID_EVENT);
  expectStatus(clReleaseKernel(static_cast<cl_kernel>(wrong)), CL_INVALID_KERNEL);
  expectStatus(clReleaseProgram(static_cast<cl_program>(wrong)), CL_INVALID_PROGRAM);
  expectStatus(clReleaseSampler(static_cast<cl_sampler>(wrong)), CL_INVALID_SAMPLER);
  expectStatus(clReleaseDevice(static_cast<cl_device_id>(wrong)), CL_INVALID_DEVICE);
  expectStatus(clReleaseContext(reinterpret_cast<cl_context>(cl.device)), CL_INVALID_CONTEXT);
  auto* const event = static_cast<cl_event>(wrong);
  expectStatus(clEnqueueMarkerWithWaitList(cl.queue, 1, &event, nullptr), CL_INVALID_EVENT_WAIT_LIST);
  expectContains(cl.takeMessages(), "clEnqueueMarkerWithWaitList: a handle is not a valid event");

  const Session other;
  expectStatus(clEnqueueMarkerWithWaitList(cl.queue, 1, marker(other.queue).address(), nullptr), CL_INVALID_CONTEXT);
}

TEST_CASE("Offsets and sizes that wrap around are refused") {
  const Session cl;
  const Memory buffer = cl.zeros<char>(256);
  char bytes[256] = {};
  expectStatus(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, kHuge, 8, bytes, 0, nullptr, nullptr), CL_INVALID_VALUE);
  expectStatus(clEnqueueWriteBuffer(cl.queue, buffer, CL_TRUE, 8, kHuge, bytes, 0, nullptr, nullptr), CL_INVALID_VALUE);
  expectStatus(clEnqueueCopyBuffer(cl.queue, buffer, buffer, 0, kHuge, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  expectStatus(clEnqueueFillBuffer(cl.queue, buffer, bytes, 4, kHuge, 8, 0, nullptr, nullptr), CL_INVALID_VALUE);
  expectStatus(statusOf(clEnqueueMapBuffer, cl.queue, buffer, CL_TRUE, CL_MAP_READ, kHuge, 8, 0, nullptr, nullptr),
               CL_INVALID_VALUE);
  expectStatus(statusOf(clCreateBuffer, cl.context, 0, kHuge, nullptr), CL_INVALID_BUFFER_SIZE);
  const cl_buffer_region region{128, SIZE_MAX - 127};
  expectStatus(statusOf(clCreateSubBuffer, buffer, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), CL_INVALID_VALUE);

  const auto readRect = [&](Triple origin, Triple size, size_t rowPitch, size_t hostRowPitch) {
    return clEnqueueReadBufferRect(cl.queue, buffer, CL_TRUE, origin.data(), Triple{}.data(), size.data(), rowPitch, 0,
                                   hostRowPitch, 0, bytes, 0, nullptr, nullptr);
  };
  expectStatus(readRect({0, kHalf, 0}, {2, 1, 1}, 2, 0), CL_INVALID_VALUE);
  expectStatus(readRect({}, {2, 3, 1}, kHalf, 0), CL_INVALID_VALUE);
  expectStatus(readRect({}, {2, 3, 1}, 0, kHalf), CL_INVALID_VALUE);
  expectStatus(readRect({}, {2, kHalf, 2}, 0, 0), CL_INVALID_VALUE);
}

TEST_CASE("Impossible images and regions are refused") {
  const Session cl;
  const auto make = [&](cl_image_format format, cl_image_desc description) {
    return statusOf(clCreateImage, cl.context, 0, &format, &description, nullptr);
  };
  const cl_image_format format{CL_RGBA, CL_FLOAT};
  const cl_image_desc plane{CL_MEM_OBJECT_IMAGE2D, 4, 4};
  expectStatus(make({CL_RGB, CL_FLOAT}, plane), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  expectStatus(make({CL_RGB, CL_UNORM_SHORT_565}, plane), CL_IMAGE_FORMAT_NOT_SUPPORTED);
  expectStatus(make(format, {CL_MEM_OBJECT_BUFFER, 4}), CL_INVALID_IMAGE_DESCRIPTOR);
  expectStatus(make(format, {CL_MEM_OBJECT_IMAGE2D, kHalf, 2}), CL_INVALID_IMAGE_SIZE);
  expectStatus(make(format, {CL_MEM_OBJECT_IMAGE2D, 4, 4, 0, 0, 64}), CL_INVALID_IMAGE_DESCRIPTOR);

  const Memory image(create(clCreateImage, cl.context, 0, &format, &plane, nullptr));
  const auto fill = [&](Triple origin, Triple region) {
    return clEnqueueFillImage(cl.queue, image, cl_float4{}.s, origin.data(), region.data(), 0, nullptr, nullptr);
  };
  expectStatus(fill({kHuge, 0, 0}, {4, 1, 1}), CL_INVALID_VALUE);
  expectStatus(fill({0, 0, 1}, {1, 1, 1}), CL_INVALID_VALUE);
  expectStatus(fill({}, {1, 0, 1}), CL_INVALID_VALUE);
}

TEST_CASE("Bad arguments and ranges are refused") {
  Session cl;
  const Kernel kernel = cl.kernel("kernel void k(global int* out, local int* some) { *some = 1; *out = *some; }");
  Memory buffer = cl.zeros<int>(1);
  const size_t number = 42;
  expectStatus(clSetKernelArg(kernel, 2, sizeof number, &number), CL_INVALID_ARG_INDEX);
  expectStatus(clSetKernelArg(kernel, 0, sizeof number, &number), CL_INVALID_MEM_OBJECT);
  expectStatus(clSetKernelArg(kernel, 0, 4, buffer.address()), CL_INVALID_ARG_SIZE);
  expectStatus(clSetKernelArg(kernel, 1, sizeof number, &number), CL_INVALID_ARG_VALUE);
  expectStatus(cl.tryLaunch(kernel, {1}), CL_INVALID_KERNEL_ARGS);
  setArguments(kernel, {buffer, Local{kHuge}});
  expectStatus(cl.tryLaunch(kernel, {1}), CL_OUT_OF_RESOURCES);

  setArguments(kernel, {buffer, Local{4}});
  expectStatus(cl.tryLaunch(kernel, {1, 1, 1, 1}), CL_INVALID_WORK_DIMENSION);
  expectStatus(cl.tryLaunch(kernel, {8}, {3}), CL_INVALID_WORK_GROUP_SIZE);
  expectStatus(cl.tryLaunch(kernel, {8}, {0}), CL_INVALID_WORK_GROUP_SIZE);
  expectStatus(cl.tryLaunch(kernel, {8}, {}, {kHuge}), CL_INVALID_GLOBAL_OFFSET);
  expectStatus(cl.tryLaunch(kernel, {kHalf, 2}), CL_INVALID_GLOBAL_WORK_SIZE);
  expectStatus(cl.tryLaunch(kernel, {kHalf}, {1}), CL_INVALID_GLOBAL_WORK_SIZE);
  expectStatus(cl.tryLaunch(kernel, {0}), CL_SUCCESS);
  expectSame(cl.download<int>(buffer), {0});

  buffer.reset();
  expectStatus(cl.tryLaunch(kernel, {1}), CL_INVALID_KERNEL_ARGS);
  expectContains(cl.takeMessages(), "has been released");
}

}  // namespace
}  // namespace moorea::test
