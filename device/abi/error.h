#pragma once

#include <CL/cl.h>

#include <stdexcept>
#include <string>

#include "device/abi/text.h"

namespace moorea {

/// Every expected failure: the OpenCL code that reports it, and its cause in words.
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(cl_int code, const Parts&... reason) {
  throw Error(code, concat(reason...));
}

/// The reason's parts are joined only on failure.
template <class... Parts>
void require(bool condition, cl_int code, const Parts&... reason) {
  if (!condition) [[unlikely]]
    fail(code, reason...);
}

}  // namespace moorea
