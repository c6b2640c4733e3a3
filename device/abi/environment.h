#pragma once

#include <cstdlib>
#include <string_view>

namespace moorea {

/// An environment variable's value: empty when it is unset, and always in a privileged program.
inline std::string_view setting(const char* name) {
  const char* value = secure_getenv(name);
  return value ? value : "";
}

}  // namespace moorea
