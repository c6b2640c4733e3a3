// A thin, throwing wrapper over the OpenCL API.
#pragma once

#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>
#include <vector>

// Throws unless `status` is CL_SUCCESS.
void check(cl_int status, const char* call);

#define CL_CALL(function, ...) check(function(__VA_ARGS__), #function)

template <auto release>
struct Releaser {
  template <class Handle>
  void operator()(Handle handle) const {
    release(handle);
  }
};

template <class Handle, auto release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<release>>;

using Buffer = Owned<cl_mem, clReleaseMemObject>;
using Context = Owned<cl_context, clReleaseContext>;
using Event = Owned<cl_event, clReleaseEvent>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Program = Owned<cl_program, clReleaseProgram>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;

struct ImageShape {
  cl_image_format format;
  std::vector<size_t> sizes;  // Two or three.
};

// One device with a context and an in-order queue.
class Device {
 public:
  // `selector` is "cpu", "gpu", or part of a device or platform name; empty takes the first device.
  explicit Device(const std::string& selector);

  std::string name() const;
  bool supports(const std::string& extension) const;
  cl_command_queue queue() const { return queue_.get(); }

  cl_context context() const { return context_.get(); }
  void* extensionFunction(const char* name) const;

  Queue createQueue(cl_command_queue_properties properties = 0) const;
  Buffer createImage(const ImageShape& shape, size_t bytes, cl_mem_flags flags) const;
  Buffer createBuffer(size_t bytes, cl_mem_flags flags = CL_MEM_READ_WRITE) const;
  // `source` is OpenCL C or SPIR-V.
  Kernel buildKernel(const std::string& source, const std::string& kernel, const std::string& options = "") const;

  // These return when the work is complete.
  void write(const Buffer& buffer, const void* from, size_t bytes) const;
  void read(const Buffer& buffer, void* to, size_t bytes) const;
  void writeImage(const Buffer& image, const void* from) const;
  void readImage(const Buffer& image, void* to) const;
  void finish() const;

 private:
  cl_device_id id_;
  Context context_;
  Queue queue_;
};

template <class T>
T infoOf(auto query, auto object, cl_uint name) {
  T value{};
  check(query(object, name, sizeof(T), &value, nullptr), "a query");
  return value;
}

void setArgument(const Kernel& kernel, cl_uint index, size_t bytes, const void* value);
void setArgument(const Kernel& kernel, cl_uint index, const Buffer& buffer);
