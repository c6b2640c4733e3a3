#include <algorithm>
#include <atomic>
#include <mutex>

#include "conformance/api/waiting.h"

namespace moorea::test {
namespace {

constexpr cl_command_queue_properties kOutOfOrder = CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

Event fill(const Session& cl, cl_mem buffer, int value, cl_event after = nullptr) {
  Event event;
  ok(clEnqueueFillBuffer(cl.queue, buffer, &value, sizeof value, 0, sizeof value, after != nullptr,
                         after ? &after : nullptr, event.out()));
  return event;
}

TEST_CASE("Work starts without any further call") {
  const Session cl;
  std::atomic<bool> done = false;
  const Memory buffer = cl.zeros<int>(1);
  // Once while the workers are awake, and once after they have gone to sleep.
  for (const int pause : {0, 0, 50}) {
    std::this_thread::sleep_for(std::chrono::milliseconds(pause));
    done = false;
    whenReached(fill(cl, buffer, 1), CL_COMPLETE, [&](cl_int) { done = true; });
    REQUIRE(eventually([&] { return done.load(); }));
  }
}

TEST_CASE("A launch keeps the arguments that it was enqueued with, and launches keep their order") {
  const Session cl;
  const Kernel kernel = cl.kernel(kStepSource);
  const Memory state = cl.zeros<cl_uint>(8);
  const Queue other(create(clCreateCommandQueue, cl.context, cl.device, kOutOfOrder));
  const Event gate = userEvent(cl);
  Event previous = marker(cl.queue, gate);
  cl_uint expected = 0;
  for (cl_uint step = 0; step < 500; ++step) {
    setArguments(kernel, {state, step});
    previous = enqueueGroup(step % 3 == 0 ? other : cl.queue, kernel, 8, previous);
    expected = expected * 31 + step;
  }
  CHECK(stateOf(previous) == CL_QUEUED);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clWaitForEvents(1, previous.address()));
  expectSame(cl.download<cl_uint>(state), std::vector(8, expected));
}

TEST_CASE("In an out-of-order queue only barriers and markers wait for earlier commands") {
  const Session cl(testDevice(), kOutOfOrder);
  const Memory first = cl.zeros<int>(1);
  const Memory second = cl.zeros<int>(1);
  const Event gate = userEvent(cl);
  const Event gated = fill(cl, first, 1, gate);
  const Event allEarlier = marker(cl.queue);
  ok(clWaitForEvents(1, fill(cl, second, 2).address()));
  ok(clEnqueueBarrierWithWaitList(cl.queue, 0, nullptr, nullptr));
  const Event behindBarrier = fill(cl, first, 3);
  for (cl_event event : {gated.get(), allEarlier.get(), behindBarrier.get()}) CHECK(stateOf(event) == CL_QUEUED);

  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(cl.queue));
  CHECK(stateOf(allEarlier) == CL_COMPLETE);
  expectSame(cl.download<int>(first), {3});
}

TEST_CASE("Kernels of different queues run at the same time") {
  const Session cl;
  const Program program = cl.build(R"(
      kernel void await(volatile global int* flags) { atomic_xchg(&flags[0], 1); while (!atomic_or(&flags[1], 0)) {} }
      kernel void answer(volatile global int* flags) { while (!atomic_or(&flags[0], 0)) {} atomic_xchg(&flags[1], 1); })");
  const Queue other(create(clCreateCommandQueue, cl.context, cl.device, 0));
  const Memory flags = cl.zeros<int>(2);
  const Kernel await = cl.kernel(program, "await");
  const Kernel answer = cl.kernel(program, "answer");
  setArguments(await, {flags});
  setArguments(answer, {flags});
  const Event awaited = enqueueGroup(cl.queue, await, 1);
  enqueueGroup(other, answer, 1);
  ok(clWaitForEvents(1, awaited.address()));
  expectSame(cl.download<int>(flags), {1, 1});
}

TEST_CASE("An error reaches all that wait for it, and their callbacks, once") {
  const Session cl;
  const Memory buffer = cl.zeros<int>(1);
  const Event gate = userEvent(cl);
  const Event direct = fill(cl, buffer, 1, gate);
  const Event indirect = fill(cl, buffer, 2, direct);
  std::atomic<int> failures = 0;
  for (cl_event event : {gate.get(), direct.get(), indirect.get()})
    whenReached(event, CL_COMPLETE, [&](cl_int status) { failures += status < 0; });
  ok(clSetUserEventStatus(gate, -1234));
  expectStatus(clWaitForEvents(1, indirect.address()), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  CHECK(eventually([&] { return failures == 3; }));

  int value = 9;
  expectStatus(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, 1, gate.address(), nullptr),
               CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  expectStatus(clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
  expectSame(cl.download<int>(buffer), {0});
}

TEST_CASE("A kernel's fault is reported even to an application that ignores events", "[gpu][software]") {
  Session cl;
  const Kernel kernel = cl.kernel("kernel void k(global int* out, ulong far) { out[far] = 1; }");
  const Memory buffer = cl.zeros<int>(1);
  setArguments(kernel, {buffer, cl_ulong{1} << 42});
  ok(clEnqueueTask(cl.queue, kernel, 0, nullptr, nullptr));
  expectStatus(clFinish(cl.queue), CL_OUT_OF_RESOURCES);
  expectContains(cl.takeMessages(), "a command failed");

  enqueueGroup(cl.queue, kernel, 1);
  int value = 0;
  expectStatus(clEnqueueReadBuffer(cl.queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, nullptr, nullptr),
               CL_OUT_OF_RESOURCES);

  CHECK(cl.tryLaunch(kernel, {1}) < 0);
  expectSame(cl.download<int>(buffer), {0});
}

TEST_CASE("Callbacks come in the order of the states") {
  const Session cl;
  const Event gate = userEvent(cl);
  const Event event = marker(cl.queue, gate);
  std::vector<cl_int> states;
  std::atomic<int> calls = 0;
  for (const cl_int status : {CL_COMPLETE, CL_SUBMITTED, CL_RUNNING}) {
    whenReached(event, status, [&](cl_int reached) {
      states.push_back(reached);
      ++calls;
    });
  }
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  REQUIRE(eventually([&] { return calls == 3; }));
  expectSame(states, {CL_SUBMITTED, CL_RUNNING, CL_COMPLETE});
}

TEST_CASE("Profiling times are in order, on the clock of clGetHostTimer") {
  const Session cl(testDevice(), CL_QUEUE_PROFILING_ENABLE);
  const Memory buffer = cl.zeros<int>(1);
  const Event gate = userEvent(cl);
  std::vector<cl_ulong> times(1);
  ok(clGetHostTimer(cl.device, &times.back()));
  const Event event = fill(cl, buffer, 1, gate);
  expectStatus(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, 0, nullptr, nullptr),
               CL_PROFILING_INFO_NOT_AVAILABLE);
  ok(clSetUserEventStatus(gate, CL_COMPLETE));
  ok(clFinish(cl.queue));
  for (cl_profiling_info name = CL_PROFILING_COMMAND_QUEUED; name <= CL_PROFILING_COMMAND_COMPLETE; ++name)
    times.push_back(info<cl_ulong>(clGetEventProfilingInfo, event, name));
  ok(clGetHostTimer(cl.device, &times.emplace_back()));
  CHECK(std::ranges::is_sorted(times));
}

TEST_CASE("A chain of 200,000 events is run, failed and released without recursion", "[once]") {
  const Session cl(testDevice(), kOutOfOrder);
  for (const cl_int status : {CL_COMPLETE, -1}) {
    const Event gate = userEvent(cl);
    Event last = marker(cl.queue, gate);
    for (int link = 0; link < 200'000; ++link) last = marker(cl.queue, last);
    ok(clSetUserEventStatus(gate, status));
    expectStatus(clWaitForEvents(1, last.address()),
                 status == CL_COMPLETE ? CL_SUCCESS : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
  }
}

}  // namespace
}  // namespace moorea::test
