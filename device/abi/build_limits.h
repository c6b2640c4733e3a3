// The limits on building programs that users can change.
#pragma once

#include <charconv>
#include <cstdint>

#include "device/abi/environment.h"

namespace moorea {

struct Limit {
  const char* variable;
  uint32_t standard;

  uint64_t value() const {
    const std::string_view text = setting(variable);
    uint32_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && end == text.data() + text.size() ? number : standard;
  }
};

constexpr Limit kBuildSeconds{"MOOREA_BUILD_SECONDS", 600};
constexpr Limit kBuildMegabytes{"MOOREA_BUILD_MEGABYTES", 4096};
constexpr Limit kCacheMegabytes{"MOOREA_CACHE_MEGABYTES", 1024};

/// Clang and LLVM recurse over a program's nesting.
constexpr unsigned kCompilerStackBytes = 64 << 20;

}  // namespace moorea
