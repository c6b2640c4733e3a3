#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <fstream>

#include "conformance/api/waiting.h"
#include "conformance/host/resources.h"

namespace moorea::test {
namespace {

#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool kSanitized = true;
#else
constexpr bool kSanitized = false;
#endif

void skip(const char* reason) { WARN("Skipped: " << reason); }

/// Uses every kind of driver thread. Returns whether the results are right.
bool exercise(const Session& cl) {
  constexpr size_t kItems = 1 << 18;
  const Kernel kernel = cl.kernel(kStepSource);
  const Memory state = cl.zeros<cl_uint>(kItems);
  setArguments(kernel, {state, 7U});
  Event event;
  ok(clEnqueueNDRangeKernel(cl.queue, kernel, 1, nullptr, &kItems, nullptr, 0, nullptr, event.out()));
  std::atomic<bool> done = false;
  whenReached(event, CL_COMPLETE, [&](cl_int) { done = true; });
  return eventually([&] { return done.load(); }) && cl.download<cl_uint>(state) == std::vector(kItems, 7U);
}

int statusOfChild(auto body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(body() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status;
}

void expectChildPasses(const std::string& name, const Environment& changes = {}) {
  const Finished child = runTestCase(name, changes);
  expect(child.status == 0, "status " + std::to_string(child.status) + ": " + child.output + child.errors);
}

TEST_CASE("child: quiet start", "[.]") {
  const size_t before = threadCount();
  const Session cl;
  const Memory buffer = cl.zeros<int>(4);
  expectSame(cl.download<int>(buffer), {0, 0, 0, 0});
  CHECK(threadCount() == before);
}

TEST_CASE("No thread starts before there is work for it", "[software]") { expectChildPasses("child: quiet start"); }

TEST_CASE("An idle driver's threads sleep") {
  const Session cl;
  REQUIRE(exercise(cl));
  const auto runTime = [] {
    size_t count = 0;
    for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
      // Nanoseconds on a core. A thread that has just ended gives nothing.
      std::string name;
      size_t nanoseconds = 0;
      std::ifstream(task.path() / "comm") >> name;
      std::ifstream(task.path() / "schedstat") >> nanoseconds;
      if (name.starts_with("moorea")) count += nanoseconds;
    }
    return count;
  };
  REQUIRE(runTime() > 0);
  CHECK(eventually([&] {
    const size_t before = runTime();
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    return runTime() == before;
  }));
}

TEST_CASE("child: host state", "[.]") {
  const auto describe = [] {
    std::string state = std::setlocale(LC_ALL, nullptr);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    for (int number = 1; number < 32; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      state += std::to_string(reinterpret_cast<uintptr_t>(action.sa_handler) + sigismember(&mask, number)) + ' ';
    }
    return state + std::to_string(std::fegetround()) + std::to_string(fegetexcept());
  };
  std::signal(SIGCHLD, SIG_IGN);
  std::fesetround(FE_UPWARD);
  feenableexcept(FE_DIVBYZERO | FE_INVALID);
  const std::string before = describe();

  Session cl;
  CHECK(exercise(cl));
  const Memory values = cl.upload<float>({1, 0x1p-30F, 0});
  cl.run(cl.kernel("kernel void k(global float* v) { v[0] += v[1]; v[1] /= v[2]; }"), {1}, {}, values);
  expectSame(cl.download<float>(values), {1, INFINITY, 0});
  CHECK(describe() == before);

  // A signal that the application blocks stays pending: no thread of the driver takes it.
  sigset_t own;
  sigemptyset(&own);
  sigaddset(&own, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &own, nullptr);
  kill(getpid(), SIGUSR1);
  int taken = 0;
  sigwait(&own, &taken);
  CHECK(taken == SIGUSR1);
}

TEST_CASE("Signals, the floating-point mode and the locale are the application's") {
  expectChildPasses("child: host state", {"MOOREA_CACHE_MEGABYTES=0"});
}

TEST_CASE("A forked child goes on using the parent's objects", "[software]") {
  if (kSanitized) return skip("Sanitizers do not support threads in a forked child.");
  const Session cl;
  REQUIRE(exercise(cl));
  CHECK(statusOfChild([&] { return exercise(cl) && exercise(Session()); }) == 0);
  CHECK(exercise(cl));
}

TEST_CASE("A command that runs during a fork fails in the child and ends in the parent", "[cpu]") {
  if (kSanitized) return skip("Sanitizers do not support threads in a forked child.");
  const Session cl;
  alignas(128) std::atomic<int> flags[2] = {};
  const Memory shared(create(clCreateBuffer, cl.context, CL_MEM_USE_HOST_PTR, sizeof flags, +flags));
  const Kernel kernel = cl.kernel(
      "kernel void k(volatile global int* flags) { atomic_xchg(&flags[0], 1); while (!atomic_or(&flags[1], 0)) {} }");
  setArguments(kernel, {shared});
  const Event running = enqueueGroup(cl.queue, kernel, 1);
  REQUIRE(eventually([&] { return flags[0] == 1; }));
  CHECK(statusOfChild([&] { return clWaitForEvents(1, running.address()) != CL_SUCCESS && exercise(cl); }) == 0);
  flags[1] = 1;
  expectStatus(clWaitForEvents(1, running.address()), CL_SUCCESS);
}

TEST_CASE("child: exit handler", "[.]") {
  static Session* cl = nullptr;
  std::atexit([] {
    if (!exercise(*cl)) _exit(3);
    delete cl;
  });
  cl = new Session;
  CHECK(exercise(*cl));
}

TEST_CASE("An exit handler that was registered first can still use the driver", "[software]") {
  expectChildPasses("child: exit handler");
}

TEST_CASE("child: exit with work", "[.]") {
  const Session cl;
  const Kernel endless = cl.kernel("kernel void k(volatile global int* flag) { while (!atomic_or(flag, 0)) {} }");
  const Memory flag = cl.zeros<int>(1);
  setArguments(endless, {flag});
  const Event running = enqueueGroup(cl.queue, endless, 1);
  enqueueGroup(cl.queue, endless, 1);
  CHECK(eventually([&] { return stateOf(running) == CL_RUNNING; }));
}

TEST_CASE("The process exits while a kernel runs and another is queued") { expectChildPasses("child: exit with work"); }

TEST_CASE("child: no memory", "[.]") {
  const Session cl;
  REQUIRE(exercise(cl));
  const Memory large = cl.buffer(size_t{1} << 30);
  // The data limit counts writable private mappings, which is where buffers live.
  const rlimit limit{(statusFigure("VmData") << 10) + (size_t{256} << 20), RLIM_INFINITY};
  REQUIRE(setrlimit(RLIMIT_DATA, &limit) == 0);
  const int value = 1;
  expectStatus(clEnqueueWriteBuffer(cl.queue, large, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr),
               CL_MEM_OBJECT_ALLOCATION_FAILURE);
  CHECK(exercise(cl));
}

TEST_CASE("Running out of memory is an error code", "[software]") {
  if (kSanitized) return skip("Sanitizers need more memory than the limit leaves.");
  expectChildPasses("child: no memory");
}

TEST_CASE("A large buffer takes memory only while it is in use") {
  constexpr size_t kKibibytes = 128 << 10;
  const Session cl;
  const size_t before = statusFigure("VmRSS");
  Memory large = cl.buffer(kKibibytes << 10);
  const int value = 1;
  ok(clEnqueueWriteBuffer(cl.queue, large, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr));
  CHECK(statusFigure("VmRSS") < before + kKibibytes / 2);
  ok(clEnqueueFillBuffer(cl.queue, large, &value, sizeof value, 0, kKibibytes << 10, 0, nullptr, nullptr));
  ok(clFinish(cl.queue));
  large.reset();
  CHECK(eventually([&] { return statusFigure("VmRSS") < before + kKibibytes / 2; }));
}

TEST_CASE("child: some work", "[.]") { CHECK(exercise(Session())); }

TEST_CASE("Processes append their commands to one timeline") {
  const Scratch folder;
  for (int run = 0; run < 2; ++run) expectChildPasses("child: some work", {"MOOREA_TIMELINE=" + folder.path("t.json")});
  const std::string summarize = R"(
import json, sys
events = json.loads(open(sys.argv[1]).read().rstrip(",\n") + "]")
commands = [(e["name"], e["args"]["size"].split(" in ")[0], e["dur"] > 0) for e in events if e["ph"] == "X"]
half = len(commands) // 2
print(commands[half - 2 : half] + commands[-2:]))";  // A card's self-test comes before them.
  const std::string once = "('k', '262144 work-items', True), ('read buffer', '1048576 bytes', True)";
  CHECK(outputOf({"python3", "-c", summarize, folder.path("t.json")}) == "[" + once + ", " + once + "]\n");
}

TEST_CASE("child: failing call", "[.]") {
  const Session cl;
  CHECK(statusOf(clCreateBuffer, cl.context, 0, 0, nullptr) == CL_INVALID_BUFFER_SIZE);
}

TEST_CASE("The driver says why a call failed only when MOOREA_LOG asks", "[once]") {
  CHECK(runTestCase("child: failing call", {"MOOREA_LOG"}).errors.empty());
  expectContains(runTestCase("child: failing call", {"MOOREA_LOG=1"}).errors, "moorea: clCreateBuffer: a buffer has");
}

}  // namespace
}  // namespace moorea::test
