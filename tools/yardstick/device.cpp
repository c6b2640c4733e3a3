#include "tools/yardstick/device.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <iostream>
#include <stdexcept>
#include <vector>

namespace {

// Calls a clGet*Info function whose answer is a string.
template <class Query, class... Keys>
std::string queryText(Query query, Keys... keys) {
  size_t size = 0;
  check(query(keys..., 0, nullptr, &size), "a string query");
  std::string text(size, '\0');
  check(query(keys..., size, text.data(), nullptr), "a string query");
  return text.c_str();
}

std::string lowerCase(std::string text) {
  std::transform(text.begin(), text.end(), text.begin(), [](unsigned char c) { return std::tolower(c); });
  return text;
}

std::vector<cl_platform_id> platforms() {
  cl_uint count = 0;
  CL_CALL(clGetPlatformIDs, 0, nullptr, &count);
  std::vector<cl_platform_id> ids(count);
  CL_CALL(clGetPlatformIDs, count, ids.data(), nullptr);
  return ids;
}

std::vector<cl_device_id> devices(cl_platform_id platform, cl_device_type type) {
  cl_uint count = 0;
  const cl_int status = clGetDeviceIDs(platform, type, 0, nullptr, &count);
  if (status == CL_DEVICE_NOT_FOUND) return {};
  check(status, "clGetDeviceIDs");
  std::vector<cl_device_id> ids(count);
  CL_CALL(clGetDeviceIDs, platform, type, count, ids.data(), nullptr);
  return ids;
}

cl_device_id selectDevice(const std::string& selector) {
  const cl_device_type type = selector == "cpu"   ? CL_DEVICE_TYPE_CPU
                              : selector == "gpu" ? CL_DEVICE_TYPE_GPU
                                                  : CL_DEVICE_TYPE_ALL;
  const std::string wanted = type == CL_DEVICE_TYPE_ALL ? lowerCase(selector) : "";
  for (cl_platform_id platform : platforms())
    for (cl_device_id device : devices(platform, type)) {
      const std::string names = queryText(clGetPlatformInfo, platform, CL_PLATFORM_NAME) + '\n' +
                                queryText(clGetDeviceInfo, device, CL_DEVICE_NAME);
      if (lowerCase(names).find(wanted) != std::string::npos) return device;
    }
  throw std::runtime_error("no device matches '" + selector + "'");
}

using Region = std::array<size_t, 3>;

Region regionOf(const Buffer& image) {
  const auto size = [&](cl_uint name) {
    return std::max<size_t>(1, infoOf<size_t>(clGetImageInfo, image.get(), name));
  };
  return {size(CL_IMAGE_WIDTH), size(CL_IMAGE_HEIGHT), size(CL_IMAGE_DEPTH)};
}

}  // namespace

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS) throw std::runtime_error(std::string(call) + " returned " + std::to_string(status));
}

Device::Device(const std::string& selector) : id_(selectDevice(selector)) {
  cl_int status;
  context_.reset(clCreateContext(nullptr, 1, &id_, nullptr, nullptr, &status));
  check(status, "clCreateContext");
  queue_ = createQueue();
}

std::string Device::name() const { return queryText(clGetDeviceInfo, id_, CL_DEVICE_NAME); }

bool Device::supports(const std::string& extension) const {
  const std::string all = ' ' + queryText(clGetDeviceInfo, id_, CL_DEVICE_EXTENSIONS) + ' ';
  return all.find(' ' + extension + ' ') != std::string::npos;
}

void* Device::extensionFunction(const char* name) const {
  void* function =
      clGetExtensionFunctionAddressForPlatform(infoOf<cl_platform_id>(clGetDeviceInfo, id_, CL_DEVICE_PLATFORM), name);
  if (!function) throw std::runtime_error(std::string("the driver has no ") + name);
  return function;
}

Buffer Device::createImage(const ImageShape& shape, size_t bytes, cl_mem_flags flags) const {
  const bool isDeep = shape.sizes.size() > 2;
  const cl_image_desc description{cl_mem_object_type(isDeep ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D),
                                  shape.sizes.at(0), shape.sizes.at(1), isDeep ? shape.sizes[2] : 0};
  cl_int status;
  Buffer image(clCreateImage(context_.get(), flags, &shape.format, &description, nullptr, &status));
  check(status, "clCreateImage");
  const Region region = regionOf(image);
  if (region[0] * region[1] * region[2] * infoOf<size_t>(clGetImageInfo, image.get(), CL_IMAGE_ELEMENT_SIZE) != bytes)
    throw std::runtime_error("an image differs in size from its data");
  return image;
}

Queue Device::createQueue(cl_command_queue_properties properties) const {
  cl_int status;
  Queue queue(clCreateCommandQueue(context_.get(), id_, properties, &status));
  check(status, "clCreateCommandQueue");
  return queue;
}

Buffer Device::createBuffer(size_t bytes, cl_mem_flags flags) const {
  cl_int status;
  Buffer buffer(clCreateBuffer(context_.get(), flags, bytes, nullptr, &status));
  check(status, "clCreateBuffer");
  return buffer;
}

Kernel Device::buildKernel(const std::string& source, const std::string& kernel, const std::string& options) const {
  cl_int status;
  const char* text = source.c_str();
  const bool isSpirv = source.starts_with("\x03\x02\x23\x07");
  const Program program(isSpirv ? clCreateProgramWithIL(context_.get(), text, source.size(), &status)
                                : clCreateProgramWithSource(context_.get(), 1, &text, nullptr, &status));
  check(status, "creating the program");

  status = clBuildProgram(program.get(), 1, &id_, options.c_str(), nullptr, nullptr);
  if (status == CL_BUILD_PROGRAM_FAILURE)
    std::cerr << queryText(clGetProgramBuildInfo, program.get(), id_, CL_PROGRAM_BUILD_LOG) << '\n';
  check(status, "clBuildProgram");

  Kernel result(clCreateKernel(program.get(), kernel.c_str(), &status));
  check(status, "clCreateKernel");
  return result;
}

void Device::write(const Buffer& buffer, const void* from, size_t bytes) const {
  CL_CALL(clEnqueueWriteBuffer, queue(), buffer.get(), CL_TRUE, 0, bytes, from, 0, nullptr, nullptr);
  finish();  // A blocking write may return as soon as the data is staged.
}

void Device::read(const Buffer& buffer, void* to, size_t bytes) const {
  CL_CALL(clEnqueueReadBuffer, queue(), buffer.get(), CL_TRUE, 0, bytes, to, 0, nullptr, nullptr);
}

void Device::writeImage(const Buffer& image, const void* from) const {
  CL_CALL(clEnqueueWriteImage, queue(), image.get(), CL_TRUE, Region{}.data(), regionOf(image).data(), 0, 0, from, 0,
          nullptr, nullptr);
  finish();
}

void Device::readImage(const Buffer& image, void* to) const {
  CL_CALL(clEnqueueReadImage, queue(), image.get(), CL_TRUE, Region{}.data(), regionOf(image).data(), 0, 0, to, 0,
          nullptr, nullptr);
}

void Device::finish() const { CL_CALL(clFinish, queue()); }

void setArgument(const Kernel& kernel, cl_uint index, size_t bytes, const void* value) {
  CL_CALL(clSetKernelArg, kernel.get(), index, bytes, value);
}

void setArgument(const Kernel& kernel, cl_uint index, const Buffer& buffer) {
  const cl_mem handle = buffer.get();
  setArgument(kernel, index, sizeof(cl_mem), &handle);
}
