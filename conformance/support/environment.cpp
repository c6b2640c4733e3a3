#include <cstdlib>

#include "conformance/support/process.h"
#include "device/abi/environment.h"

namespace moorea::test {
namespace {

// The loader and the driver read their variables at the first call, wherever a test makes it.
[[gnu::constructor]] void chooseDriver() {
  const std::string vendors(setting("TEST_VENDORS"));
  setenv("OCL_ICD_VENDORS", vendors.empty() ? buildPath("vendors").c_str() : vendors.c_str(), 1);
  setenv("MOOREA_CACHE_DIR", buildPath("conformance/cache").c_str(), 0);
  setenv("MOOREA_DEVICES", "cpu,gfx900", 0);
}

}  // namespace
}  // namespace moorea::test
