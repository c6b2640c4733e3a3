// Long use from many threads. The full soak is hidden: run `host_test "[soak]"`.
#include <future>

#include "conformance/api/waiting.h"
#include "conformance/host/resources.h"

namespace moorea::test {
namespace {

constexpr unsigned kThreads = 8;
constexpr unsigned kBuffersPerBuild = 100;
constexpr unsigned kLaunchesPerBuffer = 10;

/// One build, and its share of buffers and launches. Returns how many results were wrong.
size_t buildAndRun(const Session& cl, cl_command_queue queue, unsigned salt) {
  const Kernel kernel =
      cl.kernel("kernel void k(global uint* state, uint step) { state[get_global_id(0)] += step + SALT; }",
                "-DSALT=" + std::to_string(salt));
  size_t wrong = 0;
  for (unsigned round = 0; round < kBuffersPerBuild; ++round) {
    std::vector<cl_uint> values(16 + 160 * round);
    const Memory state = cl.upload(values);
    cl_uint expected = 0;
    for (cl_uint step = 0; step < kLaunchesPerBuffer; ++step) {
      setArguments(kernel, {state, step});
      enqueueGroup(queue, kernel, 16);
      expected += step + salt;
    }
    ok(clEnqueueReadBuffer(queue, state, CL_TRUE, 0, 16 * sizeof(cl_uint), values.data(), 0, nullptr, nullptr));
    wrong += values[0] != expected || values[15] != expected;
  }
  return wrong;
}

size_t runPhase(const Session& cl, unsigned firstSalt, unsigned buildsPerThread) {
  std::vector<std::future<size_t>> threads;
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    threads.push_back(std::async(std::launch::async, [&, thread] {
      const Queue queue(create(clCreateCommandQueue, cl.context, cl.device, 0));
      size_t wrong = 0;
      for (unsigned build = 0; build < buildsPerThread; ++build)
        wrong += buildAndRun(cl, queue, firstSalt + build * kThreads + thread);
      return wrong;
    }));
  }
  size_t wrong = 0;
  for (std::future<size_t>& thread : threads) wrong += thread.get();
  return wrong;
}

TEST_CASE("Eight threads build, allocate and launch with right results") { CHECK(runPhase(Session(), 0, 1) == 0); }

TEST_CASE("A million launches, 100,000 buffers and 1,000 builds leave nothing behind", "[.][soak]") {
  constexpr unsigned kPhases = 5;
  constexpr unsigned kBuildsPerThread = 25;
  // The driver's pools of threads and compiler processes are bounded, but need not be full after one phase.
  constexpr size_t kPoolSlack = 4;
  constexpr size_t kResidentSlackKibibytes = 8192;
  const Session cl;
  std::array<size_t, 3> first{};
  for (unsigned phase = 0; phase < kPhases; ++phase) {
    CHECK(runPhase(cl, phase * kBuildsPerThread * kThreads, kBuildsPerThread) == 0);
    const std::array<size_t, 3> now{statusFigure("VmRSS"), descriptorCount(), threadCount()};
    std::printf("phase %u: %zu KiB resident, %zu descriptors, %zu threads\n", phase, now[0], now[1], now[2]);
    if (phase == 0) first = now;
    CHECK(now[0] <= first[0] + kResidentSlackKibibytes);
    CHECK(now[1] <= first[1] + kPoolSlack);
    CHECK(now[2] <= first[2] + kPoolSlack);
  }
}

}  // namespace
}  // namespace moorea::test
