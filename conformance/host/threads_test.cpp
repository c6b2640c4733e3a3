#include <algorithm>
#include <atomic>
#include <functional>
#include <future>
#include <mutex>

#include "conformance/api/waiting.h"

namespace moorea::test {
namespace {

TEST_CASE("A callback may enqueue, block, and wait for what a later callback does") {
  const Session cl;
  const Queue other(create(clCreateCommandQueue, cl.context, cl.device, 0));
  const Memory buffer = cl.upload<int>({5});
  const Event start = userEvent(cl);
  const Event relay = userEvent(cl);
  const Event first = marker(cl.queue, start);
  std::atomic<int> seen = 0;
  whenReached(first, CL_COMPLETE, [&](cl_int) {
    int value = 0;
    clFinish(cl.queue);
    clEnqueueReadBuffer(other, buffer, CL_TRUE, 0, sizeof value, &value, 1, relay.address(), nullptr);
    seen = value;
  });
  whenReached(first, CL_COMPLETE, [&](cl_int) { clSetUserEventStatus(relay, CL_COMPLETE); });
  ok(clSetUserEventStatus(start, CL_COMPLETE));
  CHECK(eventually([&] { return seen == 5; }));
}

TEST_CASE("Callbacks may take a lock that the application holds while it waits") {
  const Session cl;
  static std::mutex mutex;
  static std::atomic<int> calls;
  calls = 0;
  const auto count = [] {
    const std::lock_guard lock(mutex);
    ++calls;
  };
  {
    const std::lock_guard lock(mutex);
    const Event gate = userEvent(cl);
    Memory buffer = cl.zeros<int>(1);
    ok(clSetMemObjectDestructorCallback(buffer, +[](cl_mem, void*) { decltype(count)()(); }, nullptr));
    Event event;
    ok(clEnqueueMigrateMemObjects(cl.queue, 1, buffer.address(), 0, 1, gate.address(), event.out()));
    buffer.reset();
    whenReached(event, CL_COMPLETE, [=](cl_int) { count(); });
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clFinish(cl.queue));
  }
  CHECK(eventually([] { return calls == 2; }));
}

TEST_CASE("A context's callback may make failing calls of its own", "[once]") {
  static cl_context context;
  int calls = 0;
  const auto notify = [](const char*, const void*, size_t, void* count) {
    ++*static_cast<int*>(count);
    clGetContextInfo(context, 0, 0, nullptr, nullptr);
  };
  auto* const device = testDevice();
  const Context owner(context = create(clCreateContext, nullptr, 1, &device, +notify, &calls));
  expectStatus(clGetContextInfo(context, 0, 0, nullptr, nullptr), CL_INVALID_VALUE);
  CHECK(calls == 1);
}

TEST_CASE("Objects may be released in any order, with work still to run") {
  std::vector<int> order{0, 1, 2, 3, 4};
  auto* const device = testDevice();
  size_t wrong = 0;
  do {
    Session cl;
    cl.context = Context(create(clCreateContext, nullptr, 1, &device, nullptr, nullptr));
    cl.queue = Queue(create(clCreateCommandQueue, cl.context, device, 0));
    static std::atomic<bool> destroyed;
    destroyed = false;
    ok(clSetContextDestructorCallback(cl.context, +[](cl_context, void*) { destroyed = true; }, nullptr));
    Program program = cl.build(kStepSource);
    Kernel kernel = cl.kernel(program);
    Memory state = cl.zeros<cl_uint>(1);
    Event gate = userEvent(cl);
    setArguments(kernel, {state, 9U});
    enqueueGroup(cl.queue, kernel, 1, gate);
    cl_uint result = 0;
    Event read;
    ok(clEnqueueReadBuffer(cl.queue, state, CL_FALSE, 0, sizeof result, &result, 0, nullptr, read.out()));

    const std::function<void()> releases[] = {[&] { cl.context.reset(); }, [&] { cl.queue.reset(); },
                                              [&] { program.reset(); }, [&] { kernel.reset(); },
                                              [&] { state.reset(); }};
    for (const int index : order) releases[index]();
    ok(clSetUserEventStatus(gate, CL_COMPLETE));
    ok(clWaitForEvents(1, read.address()));
    wrong += result != 9 || destroyed;
    gate.reset();
    read.reset();
    wrong += !eventually([] { return destroyed.load(); });
  } while (std::ranges::next_permutation(order).found);
  CHECK(wrong == 0);
}

TEST_CASE("Many threads share one queue, one kernel and one buffer") {
  constexpr int kThreads = 8;
  constexpr int kLaunches = 300;
  for (const cl_command_queue_properties properties : {0, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE}) {
    const Session cl(testDevice(), properties);
    const Kernel kernel = cl.kernel("kernel void k(global int* count) { atomic_inc(count); }");
    const Memory count = cl.buffer(sizeof(int));
    const int zero = 0;
    ok(clEnqueueWriteBuffer(cl.queue, count, CL_TRUE, 0, sizeof zero, &zero, 0, nullptr, nullptr));
    setArguments(kernel, {count});
    std::vector<std::future<void>> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      threads.push_back(std::async(std::launch::async, [&, thread] {
        for (int launch = 0; launch < kLaunches; ++launch) {
          const Event event = enqueueGroup(cl.queue, kernel, 2);
          if (launch % 7 == thread) ok(clWaitForEvents(1, event.address()));
        }
        ok(clFinish(cl.queue));
      }));
    }
    for (std::future<void>& thread : threads) thread.get();
    expectSame(cl.download<int>(count), {2 * kThreads * kLaunches});
  }
}

}  // namespace
}  // namespace moorea::test
