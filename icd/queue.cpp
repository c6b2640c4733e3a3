#include "icd/info_writer.h"
#include "icd/submission.h"

namespace moorea::icd {
namespace {

void checkQueueFlags(cl_command_queue_properties flags, cl_command_queue_properties known) {
  require((flags & ~known) == 0, CL_INVALID_VALUE, "queue properties ", Hex{flags}, " are unknown");
  const bool onDevice = flags & CL_QUEUE_ON_DEVICE;
  require(onDevice ? flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : !(flags & CL_QUEUE_ON_DEVICE_DEFAULT),
          CL_INVALID_VALUE, "queue properties ", Hex{flags}, " contradict each other");
  require(!onDevice, CL_INVALID_QUEUE_PROPERTIES, "the device has no device-side queues");
}

Device& resolveAvailable(cl_device_id handle) {
  Device& device = resolve<Device>(handle);
  require(device.defect().empty(), CL_INVALID_DEVICE, device.defect());
  return device;
}

void query(const Queue& queue, cl_command_queue_info name, InfoWriter out) {
  switch (name) {
    case CL_QUEUE_CONTEXT: return out.writeHandle(&queue.context());
    case CL_QUEUE_DEVICE: return out.writeHandle(&queue.device());
    case CL_QUEUE_REFERENCE_COUNT: return out.write<cl_uint>(queue.referenceCount());
    case CL_QUEUE_PROPERTIES: return out.write<cl_command_queue_properties>(queue.properties());
    case CL_QUEUE_PROPERTIES_ARRAY: return out.writeArray<cl_queue_properties>(queue.propertyList());
    case CL_QUEUE_DEVICE_DEFAULT: return out.writeHandle<Queue>(nullptr);
    case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only a device-side queue has a size");
    default: failQuery(name);
  }
}

void enqueueFence(cl_command_type type, cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                  cl_event* eventOut) {
  Submission submission(queue, waitCount, waitList);
  submission.submit(makeEmptyCommand(submission.queue(), type), eventOut);
}

}  // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolve<Context>(context);
    Device& target = resolveAvailable(device);
    checkQueueFlags(flags, Queue::kSupportedProperties);
    return make<Queue>(owner, target, flags, std::vector<cl_queue_properties>());
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context context, cl_device_id device,
                                                    const cl_queue_properties* properties, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    Context& owner = resolve<Context>(context);
    Device& target = resolveAvailable(device);
    cl_command_queue_properties flags = 0;
    bool sized = false;
    auto kept = readProperties(properties, CL_INVALID_VALUE, [&](cl_queue_properties name, cl_queue_properties value) {
      require(name == CL_QUEUE_PROPERTIES || name == CL_QUEUE_SIZE, CL_INVALID_VALUE, "queue property ", Hex{name},
              " is unknown");
      sized |= name == CL_QUEUE_SIZE;
      if (name == CL_QUEUE_PROPERTIES) flags = value;
    });
    checkQueueFlags(flags, Queue::kSupportedProperties | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT);
    require(!sized, CL_INVALID_VALUE, "only a device-side queue has a size");
    return make<Queue>(owner, target, flags, std::move(kept));
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retainHandle<Queue>(queue); }

cl_int clReleaseCommandQueue(cl_command_queue queue) { return releaseHandle<Queue>(queue); }

cl_int clGetCommandQueueInfo(cl_command_queue queue, cl_command_queue_info name, size_t capacity, void* value,
                             size_t* sizeOut) {
  return guard(queue, [&] { query(resolve<Queue>(queue), name, {capacity, value, sizeOut}); });
}

cl_int clFlush(cl_command_queue queue) {
  return guard(queue, [&] {
    resolve<Queue>(queue);
    Scheduler::instance().flush();
  });
}

cl_int clFinish(cl_command_queue queue) {
  return guard(queue, [&] {
    Queue& resolved = resolve<Queue>(queue);
    Scheduler::instance().finish(resolved);
    if (!resolved.unseenFaultHasEvent()) resolved.raiseUnseenFault();
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                   cl_event* eventOut) {
  return guard(queue, [&] { enqueueFence(CL_COMMAND_MARKER, queue, waitCount, waitList, eventOut); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waitCount, const cl_event* waitList,
                                    cl_event* eventOut) {
  return guard(queue, [&] { enqueueFence(CL_COMMAND_BARRIER, queue, waitCount, waitList, eventOut); });
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* eventOut) {
  return guard(queue, [&] {
    resolve<Queue>(queue);
    require(eventOut, CL_INVALID_VALUE, "there is nowhere to put the event");
    enqueueFence(CL_COMMAND_MARKER, queue, 0, nullptr, eventOut);
  });
}

cl_int clEnqueueBarrier(cl_command_queue queue) {
  return guard(queue, [&] { enqueueFence(CL_COMMAND_BARRIER, queue, 0, nullptr, nullptr); });
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return guard(queue, [&] {
    resolve<Queue>(queue);
    for (cl_event event : nonEmptyListOf(events, count, "the event list")) resolve<Event>(event);
    enqueueFence(CL_COMMAND_BARRIER, queue, count, events, nullptr);
  });
}

}  // extern "C"
}  // namespace moorea::icd
