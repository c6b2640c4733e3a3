#include "frontend/build_options.h"

#include <catch2/catch.hpp>

#include "device/abi/error.h"

namespace moorea {
namespace {

using Words = std::vector<std::string>;

Words forClang(std::string_view text) { return parseBuildOptions(text, BuildStep::Build).clangArguments; }

cl_int statusOf(std::string_view text, BuildStep step) {
  try {
    parseBuildOptions(text, step);
  } catch (const Error& error) {
    return error.code();
  }
  return CL_SUCCESS;
}

TEST_CASE("Options are not shell words") {
  CHECK(forClang("-D XM2S(x)=#x\t-DC=DIG(9)DIG(29)\r\n") == Words{"-D", "XM2S(x)=#x", "-D", "C=DIG(9)DIG(29)"});
  CHECK(forClang(R"(-DEND='\n' -DA=$b;*)") == Words{"-D", R"(END='\n')", "-D", "A=$b;*"});
  CHECK(forClang("  ").empty());
}

TEST_CASE("Double quotes keep spaces, and a backslash keeps a double quote") {
  CHECK(forClang(R"(-I "two  spaces -D x" -I"a b")") == Words{"-I", "two  spaces -D x", "-I", "a b"});
  CHECK(forClang(R"(-DT="unsigned int" -DS=\"s\" -I a\ b)") ==
        Words{"-D", "T=unsigned int", "-D", "S=\"s\"", "-I", "a b"});
}

TEST_CASE("A value is never taken for an option") {
  CHECK(parseBuildOptions("-I -cl-opt-disable -Ilib-cl-opt-disable", BuildStep::Build).optimize);
}

TEST_CASE("Flags reach the backends") {
  const BuildOptions options =
      parseBuildOptions("-cl-opt-disable -cl-denorms-are-zero -cl-fast-relaxed-math -cl-std=CL3.0", BuildStep::Compile);
  CHECK((!options.optimize && options.flushDenormals && options.relaxedMath && !options.correctlyRounded));
  CHECK(options.languageVersion == 300);
}

TEST_CASE("A bad option gives the code of its step") {
  for (const char* bad :
       {"-nonsense", "word", "-D", "-I \"open", "-cl-std=CL1.3", "-cl-std=", "-Xclang -load", "-Wl,x"}) {
    CAPTURE(bad);
    CHECK(statusOf(bad, BuildStep::Build) == CL_INVALID_BUILD_OPTIONS);
    CHECK(statusOf(bad, BuildStep::Compile) == CL_INVALID_COMPILER_OPTIONS);
    CHECK(statusOf(bad, BuildStep::Link) == CL_INVALID_LINKER_OPTIONS);
  }
  CHECK(statusOf("-create-library", BuildStep::Build) == CL_INVALID_BUILD_OPTIONS);
  CHECK(statusOf("-enable-link-options", BuildStep::Link) == CL_INVALID_LINKER_OPTIONS);
  CHECK(statusOf("-enable-link-options -create-library", BuildStep::Link) == CL_SUCCESS);
}

}  // namespace
}  // namespace moorea
