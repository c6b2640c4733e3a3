#pragma once

#include <cstdlib>
#include <functional>

#include "conformance/support/session.h"

namespace moorea::test {

/// As many launches as give every variant of a specialised kernel a turn at every part of the grid.
constexpr int kLaunchesForAllVariants = 8;

/// Builds `source` so that its launches use only the general code, or only specialised code.
inline Kernel buildWithPolicy(const Session& cl, std::string_view source, bool specialized,
                              const std::string& options = "") {
  setenv("MOOREA_SPECIALIZE", specialized ? "always" : "never", 1);
  Kernel kernel = cl.kernel(source, options);
  unsetenv("MOOREA_SPECIALIZE");
  return kernel;
}

/// Calls `check` with the general code, and then once for each variant of the specialised code.
inline void forEachVariant(const Session& cl, std::string_view source,
                           const std::function<void(const Kernel&)>& check) {
  check(buildWithPolicy(cl, source, false));
  const Kernel specialized = buildWithPolicy(cl, source, true);
  for (int launch = 0; launch < kLaunchesForAllVariants; ++launch) check(specialized);
}

}  // namespace moorea::test
