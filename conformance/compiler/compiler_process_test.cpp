#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <future>
#include <random>

#include "conformance/compiler/helpers.h"

namespace moorea::test {
namespace {

// A build that no cache has seen.
void buildSomethingNew(Session& cl) {
  const int value = static_cast<int>(std::random_device()() >> 1);
  ok(resultOf(cl, cl.build(storing(std::to_string(value)))) == value ? CL_SUCCESS : CL_INVALID_PROGRAM_EXECUTABLE);
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

std::string doublingMacros(const std::string& seed, int levels) {
  std::string source = "#define M0 " + seed + "\n";
  for (int level = 1; level <= levels; ++level) {
    const std::string below = " M" + std::to_string(level - 1);
    source += "#define M" + std::to_string(level) + repeated(below, 2) + "\n";
  }
  return source;
}

std::string writeScript(const Scratch& scratch, const std::string& body) {
  const std::string path = scratch.write("bin/compiler", "#!/bin/sh\n" + body + "\n");
  std::filesystem::permissions(path, std::filesystem::perms::owner_all);
  return "MOOREA_COMPILER=" + path;
}

TEST_CASE("A compiler that crashes is a failed build, and the next one works", "[once]") {
  Session cl;
  expectFailure(cl, "#pragma clang __debug crash", "", "the compiler crashed");
  buildSomethingNew(cl);
  expectFailure(cl, "#pragma clang __debug llvm_fatal_error", "", "error: #pragma clang __debug llvm_fatal_error");
  buildSomethingNew(cl);
}

TEST_CASE("Source past a limit is refused with the limit", "[once]") {
  Session cl;
  expectFailure(cl, std::string((64 << 20) + 1, ' '), "", "the limit is 67108864");
  expectFailure(cl, storing(repeated("(", 3000) + "1" + repeated(")", 3000)), "", "bracket nesting level exceeded");
  expectFailure(cl, storing(repeated("!", 1 << 20) + "1"), "", "nested too deeply");
  expectFailure(cl, "kernel void k(int n) {" + repeated("if (n) ", 100000) + ";}", "", "more than 10000 scopes");
  expectFailure(cl, doublingMacros("", 40) + "M40", "", "macros expand to more than 16777216 tokens");
  expectFailure(cl, "#include \"/dev/zero\"", "", "cannot open file '/dev/zero'");
  expectResult(cl, storing("*out" + repeated(" + 1", 20000)), "", 20000);
}

TEST_CASE("Builds run side by side", "[once]") {
  std::vector<std::future<void>> threads(4);
  for (std::future<void>& thread : threads)
    thread = std::async(std::launch::async, [] {
      Session cl;
      for (int i = 0; i < 2; ++i) buildSomethingNew(cl);
    });
  for (std::future<void>& thread : threads) CHECK_NOTHROW(thread.get());
}

TEST_CASE("The compiler is no child of the application", "[once]") {
  Session cl;
  buildSomethingNew(cl);
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE("Crashing compilers under a process that adopts orphans", "[.]") {
  REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
  expectFailure(Session(), "#pragma clang __debug crash", "", "the compiler crashed");
  CHECK(waitpid(-1, nullptr, WNOHANG) == -1);
}

TEST_CASE("The first process of a container is left no zombies", "[once]") {
  expectExit(runTestCase("Crashing compilers under a process that adopts orphans"), 0);
}

TEST_CASE("Closing every descriptor between builds", "[.]") {
  Session cl;
  buildSomethingNew(cl);
  closefrom(STDERR_FILENO + 1);
  std::array<std::array<int, 2>, 8> pipes{};
  for (auto& ends : pipes) REQUIRE(pipe(ends.data()) == 0);
  buildSomethingNew(cl);
  for (const auto& [reader, writer] : pipes) {
    std::array<char, 8> text{};
    CHECK(write(writer, "mine", 4) == 4);
    CHECK(read(reader, text.data(), text.size()) == 4);
  }
}

TEST_CASE("Descriptors that the application has closed and reused stay its own", "[once]") {
  expectExit(runTestCase("Closing every descriptor between builds"), 0);
}

TEST_CASE("A missing, killed, hung or hungry compiler is explained", "[once]") {
  const Scratch scratch;
  const std::vector<std::string> command{"compile",
                                         scratch.write("k.cl", doublingMacros("1,", 22) + "constant int a[] = {M22};")};
  expectExit(runMoorea(command, {"MOOREA_COMPILER=" + scratch.path("absent")}), 1, "cannot start");
  expectExit(runMoorea(command, {writeScript(scratch, "kill -9 $$")}), 1, "ended before it took the request");
  expectExit(runMoorea(command, {writeScript(scratch, "exec /bin/sleep 60"), "MOOREA_BUILD_SECONDS=1"}), 1,
             "stopped at its limit of 1 seconds");
  expectExit(runMoorea(command, {"MOOREA_BUILD_MEGABYTES=100"}), 1, "stopped at its limit of 100 MiB");
}

TEST_CASE("A cached build starts no compiler, and one that reads the clock is not cached", "[once]") {
  const Scratch scratch;
  const std::string starts = scratch.write("starts", "");
  const Environment environment{"MOOREA_CACHE_DIR=" + scratch.path("cache"),
                                writeScript(scratch, "printf x >> '" + starts + "'; exec '" +
                                                         buildPath("lib/moorea/moorea-compiler") + "' \"$@\"")};
  const auto buildTwice = [&](const std::string& source) {
    const std::vector<std::string> command{"compile", scratch.write("k.cl", source)};
    for (int i = 0; i < 2; ++i) expectExit(runMoorea(command, environment), 0);
    return readFile(starts);
  };
  scratch.write("value.h", "#define VALUE 1");
  CHECK(buildTwice(storing("VALUE", "#include \"value.h\"")) == "x");
  CHECK(buildTwice(storing("__TIME__[7]")) == "xxx");

  expectContains(runMoorea({"cache", "--json"}, environment).output, "\"entries\": 1,");
  expectContains(runMoorea({"cache", "--clear", "--json"}, environment).output, "\"entries\": 0,");
}

TEST_CASE("Builds need no home and no temporary folder", "[once]") {
  const Scratch scratch;
  const std::string absent = scratch.path("absent");
  expectExit(runMoorea({"compile", scratch.write("k.cl", storing("1"))},
                       {"MOOREA_CACHE_DIR", "XDG_CACHE_HOME", "HOME=" + absent, "TMPDIR=" + absent}),
             0);
  CHECK(!std::filesystem::exists(absent));
}

}  // namespace
}  // namespace moorea::test
