#pragma once

#include <chrono>
#include <thread>

#include "conformance/support/session.h"

namespace moorea::test {

/// Waits for something that another thread is to bring about. The limit only keeps a failure from hanging.
bool eventually(auto condition) {
  const auto limit = std::chrono::steady_clock::now() + std::chrono::seconds(30);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > limit) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

inline cl_int stateOf(cl_event event) { return info<cl_int>(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS); }

inline Event userEvent(const Session& cl) { return Event(create(clCreateUserEvent, cl.context)); }

/// A marker that waits for `after`, if that is not null.
inline Event marker(cl_command_queue queue, cl_event after = nullptr) {
  Event event;
  ok(clEnqueueMarkerWithWaitList(queue, after != nullptr, after ? &after : nullptr, event.out()));
  return event;
}

/// Enqueues one work-group of a kernel whose arguments are set.
inline Event enqueueGroup(cl_command_queue queue, cl_kernel kernel, size_t items, cl_event after = nullptr) {
  Event event;
  ok(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &items, &items, after != nullptr, after ? &after : nullptr,
                            event.out()));
  return event;
}

/// Calls `action(status)` when the event reaches `status`.
template <class Action>
void whenReached(cl_event event, cl_int status, Action action) {
  const auto call = [](cl_event, cl_int reached, void* kept) {
    const std::unique_ptr<Action> owned(static_cast<Action*>(kept));
    (*owned)(reached);
  };
  ok(clSetEventCallback(event, status, +call, new Action(std::move(action))));
}

/// Its result depends on the number and the order of its launches.
constexpr std::string_view kStepSource =
    "kernel void k(global uint* state, uint step) { state[get_global_id(0)] = state[get_global_id(0)] * 31 + step; }";

}  // namespace moorea::test
