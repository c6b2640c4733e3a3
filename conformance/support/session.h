// What a test needs to build and run a kernel:
//
//   Session cl;
//   Memory out = cl.zeros<int>(64);
//   cl.run(cl.kernel("kernel void k(global int* out, int n) { out[get_global_id(0)] = n; }"), {64}, {}, out, 7);
//   expectSame(cl.download<int>(out), std::vector(64, 7));
//
// A program that links this sees only the driver of its own build tree, and keeps its cache there too.
// TEST_DEVICE=cpu|gpu chooses the device, and TEST_VENDORS=FOLDER another driver.
#pragma once

#include <initializer_list>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

#include "conformance/support/checks.h"
#include "conformance/support/handle.h"

namespace moorea::test {

cl_platform_id platform();
std::vector<cl_device_id> devices(cl_device_type type = CL_DEVICE_TYPE_ALL);
/// The one that TEST_DEVICE names, or else the first.
cl_device_id testDevice();

/// Answers a clGet*Info query of any length: `infoList<size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_...)`.
template <class T>
std::vector<T> infoList(auto query, const auto&... subject) {
  size_t bytes = 0;
  ok(query(subject..., 0, nullptr, &bytes));
  if (bytes % sizeof(T) != 0) ok(CL_INVALID_VALUE);
  std::vector<T> values(bytes / sizeof(T));
  if (bytes != 0) ok(query(subject..., bytes, values.data(), nullptr));
  return values;
}

/// Answers a query with a std::string, or with a value whose size must be just what the driver says.
template <class T>
T info(auto query, const auto&... subject) {
  if constexpr (std::is_same_v<T, std::string>) {
    return infoList<char>(query, subject...).data();
  } else {
    T value{};
    size_t bytes = 0;
    ok(query(subject..., sizeof(T), &value, &bytes));
    if (bytes != sizeof(T)) ok(CL_INVALID_VALUE);
    return value;
  }
}

/// Calls a function whose last parameter returns the status: `Event(create(clCreateUserEvent, context))`.
auto create(auto function, const auto&... arguments) {
  cl_int status = CL_INVALID_VALUE;
  auto result = function(arguments..., &status);
  ok(status);
  return result;
}

/// The status of such a call, for a test that expects it to fail.
cl_int statusOf(auto function, const auto&... arguments) {
  cl_int status = CL_SUCCESS;
  function(arguments..., &status);
  return status;
}

/// The argument for a `local` pointer.
struct Local {
  size_t bytes;
};

/// A kernel argument: a Local, a Memory, a Sampler or any plain value. It refers to the value and must not outlive it.
struct Argument {
  Argument(Local local) : size(local.bytes) {}
  Argument(const Memory& memory) : size(sizeof(cl_mem)), value(memory.address()) {}
  Argument(const Sampler& sampler) : size(sizeof(cl_sampler)), value(sampler.address()) {}
  template <class T>
    requires std::is_trivially_copyable_v<T>
  Argument(const T& plain) : size(sizeof(T)), value(&plain) {}

  size_t size;
  const void* value = nullptr;
};

void setArguments(cl_kernel kernel, std::initializer_list<Argument> arguments);

/// Sizes in one to three dimensions. An empty local size leaves the choice to the driver.
using Range = std::vector<size_t>;

struct Build {
  Program program;
  cl_int status = CL_SUCCESS;
  std::string log;
};

/// A context and an in-order queue on one device. Methods throw on failure unless they return a status.
class Session {
 public:
  explicit Session(cl_device_id device = testDevice(), cl_command_queue_properties properties = 0);

  bool isGpu() const;
  bool hasExtension(std::string_view name) const;
  template <class T>
  T deviceInfo(cl_device_info name) const {
    return info<T>(clGetDeviceInfo, device, name);
  }
  template <class T>
  T groupInfo(cl_kernel kernel, cl_kernel_work_group_info name) const {
    return info<T>(clGetKernelWorkGroupInfo, kernel, device, name);
  }
  /// What the context's callback was told since the last call, a line for each message.
  std::string takeMessages();

  Build tryBuild(std::string_view source, const std::string& options = "") const;
  Program build(std::string_view source, const std::string& options = "") const;
  Kernel kernel(std::string_view source, const std::string& options = "", const std::string& name = "k") const;
  Kernel kernel(const Program& program, const std::string& name = "k") const;
  std::string buildLog(cl_program program) const;
  /// The binary of a program that has one device, and a built program from such a binary.
  std::string binaryOf(cl_program program) const;
  Program buildBinary(std::string_view binary) const;

  /// `contents` is copied, if there is any.
  Memory buffer(size_t bytes, const void* contents = nullptr) const;
  template <class T>
  Memory upload(const std::vector<T>& values) const {
    return buffer(values.size() * sizeof(T), values.data());
  }
  template <class T>
  Memory zeros(size_t count) const {
    return upload(std::vector<T>(count));
  }
  template <class T>
  std::vector<T> download(cl_mem buffer) const {
    std::vector<T> values(info<size_t>(clGetMemObjectInfo, buffer, CL_MEM_SIZE) / sizeof(T));
    ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, values.size() * sizeof(T), values.data(), 0, nullptr, nullptr));
    return values;
  }

  /// Launches a kernel whose arguments are set, and waits. Returns the enqueue's error, or else the event's status.
  cl_int tryLaunch(cl_kernel kernel, const Range& global, const Range& local = {}, const Range& offset = {}) const;
  void launch(cl_kernel kernel, const Range& global, const Range& local = {}, const Range& offset = {});
  /// Sets the arguments, launches and waits.
  void run(cl_kernel kernel, const Range& global, const Range& local, const auto&... arguments) {
    setArguments(kernel, {Argument(arguments)...});
    launch(kernel, global, local);
  }

 private:
  std::mutex messagesMutex_;  // Declared first, since the callback may run until the context is gone.
  std::string messages_;

 public:
  cl_device_id device;
  Context context;
  Queue queue;
};

}  // namespace moorea::test
