#include "conformance/support/session.h"

#include <stdexcept>

#include "device/abi/environment.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

const size_t* dataOrNull(const Range& range) { return range.empty() ? nullptr : range.data(); }

}  // namespace

cl_platform_id platform() {
  cl_platform_id first = nullptr;
  ok(clGetPlatformIDs(1, &first, nullptr));
  return first;
}

std::vector<cl_device_id> devices(cl_device_type type) {
  cl_uint count = 0;
  ok(clGetDeviceIDs(platform(), type, 0, nullptr, &count));
  std::vector<cl_device_id> found(count);
  ok(clGetDeviceIDs(platform(), type, count, found.data(), nullptr));
  return found;
}

cl_device_id testDevice() {
  const std::string_view name = setting("TEST_DEVICE");
  if (name.empty()) return devices().front();
  if (name == "cpu") return devices(CL_DEVICE_TYPE_CPU).front();
  if (name == "gpu") return devices(CL_DEVICE_TYPE_GPU).front();
  throw std::runtime_error(concat("TEST_DEVICE is ", name, ", not cpu or gpu"));
}

void setArguments(cl_kernel kernel, std::initializer_list<Argument> arguments) {
  cl_uint index = 0;
  for (const Argument& argument : arguments) {
    if (const cl_int status = clSetKernelArg(kernel, index, argument.size, argument.value))
      throw std::runtime_error(concat(statusName(status), " for argument ", index));
    ++index;
  }
}

Session::Session(cl_device_id device, cl_command_queue_properties properties) : device(device) {
  const auto record = [](const char* message, const void*, size_t, void* self) {
    Session& session = *static_cast<Session*>(self);
    const std::lock_guard lock(session.messagesMutex_);
    session.messages_ += concat(message, '\n');
  };
  context = Context(create(clCreateContext, nullptr, 1, &device, +record, this));
  queue = Queue(create(clCreateCommandQueue, context, device, properties));
}

bool Session::isGpu() const { return (deviceInfo<cl_device_type>(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0; }

bool Session::hasExtension(std::string_view name) const {
  return concat(' ', deviceInfo<std::string>(CL_DEVICE_EXTENSIONS), ' ').find(concat(' ', name, ' ')) !=
         std::string::npos;
}

std::string Session::takeMessages() {
  const std::lock_guard lock(messagesMutex_);
  return std::exchange(messages_, {});
}

Build Session::tryBuild(std::string_view source, const std::string& options) const {
  const std::string terminated(source);
  const char* text = terminated.c_str();
  const size_t length = terminated.size();
  Build build{Program(create(clCreateProgramWithSource, context, 1, &text, &length))};
  build.status = clBuildProgram(build.program, 1, &device, options.c_str(), nullptr, nullptr);
  build.log = buildLog(build.program);
  return build;
}

Program Session::build(std::string_view source, const std::string& options) const {
  Build build = tryBuild(source, options);
  if (build.status != CL_SUCCESS) throw std::runtime_error(concat(statusName(build.status), '\n', build.log));
  return std::move(build.program);
}

Kernel Session::kernel(std::string_view source, const std::string& options, const std::string& name) const {
  return kernel(build(source, options), name);
}

Kernel Session::kernel(const Program& program, const std::string& name) const {
  return Kernel(create(clCreateKernel, program, name.c_str()));
}

std::string Session::buildLog(cl_program program) const {
  return info<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
}

std::string Session::binaryOf(cl_program program) const {
  std::string binary(info<size_t>(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES), '\0');
  char* target = binary.data();
  ok(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(target), &target, nullptr));
  return binary;
}

Program Session::buildBinary(std::string_view binary) const {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  Program program(create(clCreateProgramWithBinary, context, 1, &device, &size, &bytes, nullptr));
  if (const cl_int status = clBuildProgram(program, 1, &device, "", nullptr, nullptr))
    throw std::runtime_error(concat(statusName(status), '\n', buildLog(program)));
  return program;
}

Memory Session::buffer(size_t bytes, const void* contents) const {
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (contents ? CL_MEM_COPY_HOST_PTR : 0);
  return Memory(create(clCreateBuffer, context, flags, bytes, const_cast<void*>(contents)));
}

cl_int Session::tryLaunch(cl_kernel kernel, const Range& global, const Range& local, const Range& offset) const {
  Event done;
  if (const cl_int status = clEnqueueNDRangeKernel(queue, kernel, global.size(), dataOrNull(offset), global.data(),
                                                   dataOrNull(local), 0, nullptr, done.out()))
    return status;
  clWaitForEvents(1, done.address());
  return info<cl_int>(clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS);
}

void Session::launch(cl_kernel kernel, const Range& global, const Range& local, const Range& offset) {
  if (const cl_int status = tryLaunch(kernel, global, local, offset))
    throw std::runtime_error(concat("the launch gave ", statusName(status), '\n', takeMessages()));
}

}  // namespace moorea::test
