#include "icd/info_writer.h"
#include "runtime/queue.h"
#include "runtime/scheduler.h"

namespace moorea::icd {
namespace {

cl_int showStatus(Event& event) {
  const cl_int status = event.status();
  if (Command* command = event.asCommand()) {
    if (status < 0) command->queue().noteFaultSeen(event);
    if (status >= CL_SUBMITTED) Scheduler::instance().startNow();
  }
  return status;
}

void query(Event& event, cl_event_info name, InfoWriter out) {
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return out.writeHandle(event.asCommand() ? &event.asCommand()->queue() : nullptr);
    case CL_EVENT_CONTEXT: return out.writeHandle(&event.context());
    case CL_EVENT_COMMAND_TYPE: return out.write<cl_command_type>(event.type());
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return out.write<cl_int>(showStatus(event));
    case CL_EVENT_REFERENCE_COUNT: return out.write<cl_uint>(event.referenceCount());
    default: failQuery(name);
  }
}

void queryTime(const Command::Times& times, cl_profiling_info name, InfoWriter out) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return out.write<cl_ulong>(times.queued);
    case CL_PROFILING_COMMAND_SUBMIT: return out.write<cl_ulong>(times.submitted);
    case CL_PROFILING_COMMAND_START: return out.write<cl_ulong>(times.started);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return out.write<cl_ulong>(times.ended);
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_event clCreateUserEvent(cl_context context, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] { return make<UserEvent>(resolve<Context>(context)); });
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
  return guard(event, [&] {
    Event& resolved = resolve<Event>(event);
    require(!resolved.asCommand(), CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    Scheduler::instance().endUserEvent(resolved, status);
  });
}

cl_int clRetainEvent(cl_event event) { return retainHandle<Event>(event); }

cl_int clReleaseEvent(cl_event event) { return releaseHandle<Event>(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  return guard(count != 0 && events ? events[0] : nullptr, [&] {
    const std::span<const cl_event> list = nonEmptyListOf(events, count, "the event list");
    const Context* context = &resolve<Event>(list.front()).context();
    for (cl_event event : list)
      require(&resolve<Event>(event).context() == context, CL_INVALID_CONTEXT, "the events are of different contexts");
    bool allComplete = true;
    for (cl_event event : list) {
      // Held, because its callback may release the application's reference.
      const Ref held(resolve<Event>(event));
      Scheduler::instance().wait(*held);
      allComplete &= showStatus(*held) == CL_COMPLETE;
    }
    require(allComplete, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an event ended with an error");
  });
}

cl_int clSetEventCallback(cl_event event, cl_int status, void(CL_CALLBACK* notify)(cl_event, cl_int, void*),
                          void* userData) {
  return guard(event, [&] {
    Event& resolved = resolve<Event>(event);
    require(notify, CL_INVALID_VALUE, "the callback is null");
    require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
            "the status must be CL_SUBMITTED, CL_RUNNING or CL_COMPLETE");
    Scheduler::instance().addCallback(resolved, {status, notify, userData});
  });
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(event, [&] { query(resolve<Event>(event), name, {capacity, value, sizeOut}); });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(event, [&] {
    const Command* command = resolve<Event>(event).asCommand();
    require(command && command->queue().profiles(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    require(command->status() == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, "the command is not complete");
    queryTime(command->times(), name, {capacity, value, sizeOut});
  });
}

}  // extern "C"
}  // namespace moorea::icd
