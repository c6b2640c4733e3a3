#pragma once

#include <CL/cl.h>

#include <string_view>
#include <vector>

#include "device/abi/target.h"

namespace moorea {

/// A row of the one table behind both the device queries and the compiler's macros.
struct Feature {
  enum class Kind : uint8_t {
    ApiExtension,       ///< Listed by the device, unknown to kernels.
    LanguageExtension,  ///< Listed by the device, and a macro in kernels.
    Language,           ///< An optional feature of OpenCL C 3.0.
  };

  std::string_view name;
  Kind kind;
  cl_version version;
  unsigned firstLanguage = 0;  ///< Such as 200: kernels in an earlier OpenCL C do not get the macro.
};

std::vector<Feature> featuresOf(const Target& target);
bool supports(const Target& target, std::string_view feature);

}  // namespace moorea
