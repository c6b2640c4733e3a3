#pragma once

#include <CL/cl.h>

#include <utility>

namespace moorea::test {

/// Owns one reference to an OpenCL object, and passes for the raw handle.
template <class Raw, cl_int (*Release)(Raw)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(Raw raw) : raw_(raw) {}
  Handle(Handle&& other) noexcept : raw_(other.release()) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(raw_, other.raw_);
    return *this;
  }
  ~Handle() { reset(); }

  operator Raw() const { return raw_; }
  Raw get() const { return raw_; }
  /// For a parameter that takes a list, such as a wait list of one event.
  const Raw* address() const { return &raw_; }
  /// For a parameter that returns a new handle.
  Raw* out() {
    reset();
    return &raw_;
  }
  Raw release() { return std::exchange(raw_, nullptr); }
  void reset() {
    if (raw_) Release(release());
  }

 private:
  Raw raw_ = nullptr;
};

using Context = Handle<cl_context, clReleaseContext>;
using Queue = Handle<cl_command_queue, clReleaseCommandQueue>;
using Memory = Handle<cl_mem, clReleaseMemObject>;
using Sampler = Handle<cl_sampler, clReleaseSampler>;
using Program = Handle<cl_program, clReleaseProgram>;
using Kernel = Handle<cl_kernel, clReleaseKernel>;
using Event = Handle<cl_event, clReleaseEvent>;

}  // namespace moorea::test
