#include <dlfcn.h>

#include "conformance/api/waiting.h"
#include "conformance/support/process.h"

namespace moorea::test {
namespace {

std::string library() { return buildPath("lib/moorea/libmoorea.so"); }

TEST_CASE("The library exports the ICD's entry points and nothing else", "[once]") {
  CHECK(outputOf({llvmTool("llvm-nm"), "--dynamic", "--defined-only", "--format=just-symbols", library()}) ==
        "clGetExtensionFunctionAddress\nclGetPlatformInfo\nclIcdGetPlatformIDsKHR\n");
}

TEST_CASE("The library needs no LLVM, no C++ library and no loader", "[once]") {
  const std::string needed = outputOf({llvmTool("llvm-readelf"), "--needed-libs", library()});
  for (const char* name : {"LLVM", "libclang-", "stdc++", "OpenCL"})
    expect(needed.find(name) == std::string::npos, "it needs " + needed);
  CHECK(outputOf({llvmTool("llvm-nm"), library()}).find("_ZN4llvm") == std::string::npos);
}

TEST_CASE("child: unload", "[.]") {
  void* handle = dlopen(library().c_str(), RTLD_NOW);
  REQUIRE(handle);
  dlclose(handle);
  CHECK(dlopen(library().c_str(), RTLD_NOW | RTLD_NOLOAD));
}

TEST_CASE("The library stays loaded after dlclose, for its threads' sake", "[once]") {
  CHECK(runTestCase("child: unload").status == 0);
}

}  // namespace
}  // namespace moorea::test
