#pragma once

#include <CL/cl.h>

#include <string_view>

namespace moorea::runtime {

class Context;

struct Failure {
  cl_int code = CL_SUCCESS;
  const char* reason = "";
};

/// Describes the exception being handled. The reason lasts as long as the exception.
Failure currentFailure() noexcept;

/// Tells the context's callback, if there is one, and MOOREA_LOG why `action` failed.
void reportFailure(const Context* context, std::string_view action, Failure failure) noexcept;

}  // namespace moorea::runtime
