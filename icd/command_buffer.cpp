#include "icd/command_buffer.h"

#include "icd/commands.h"
#include "runtime/command_buffer.h"

namespace moorea::icd {
namespace {

constexpr cl_command_buffer_info_khr kCommandBufferContext = 0x1299;

/// The entry point that records the command which `make` makes of `Arguments`. All of them differ only in those.
template <auto make>
struct Recorder;

template <class... Arguments, Ref<Command> (*make)(const Submission&, Arguments...)>
struct Recorder<make> {
  static cl_int record(cl_command_buffer_khr handle, cl_command_queue queue, const cl_properties* properties,
                       Arguments... arguments, cl_uint waitCount, const cl_sync_point_khr* waitList,
                       cl_sync_point_khr* pointOut, cl_mutable_command_khr* mutableOut) {
    const auto body = [&] {
      CommandBuffer& buffer = resolve<CommandBuffer>(handle);
      require(!queue, CL_INVALID_COMMAND_QUEUE, "a command buffer has one queue, so a command names none");
      require(!mutableOut && (!properties || *properties == 0), CL_INVALID_VALUE,
              "commands have no properties and are not mutable");
      for (const cl_sync_point_khr point :
           listOf(waitList, waitCount, "the list of sync points", CL_INVALID_SYNC_POINT_WAIT_LIST_KHR))
        require(point != 0 && point <= buffer.size(), CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync point ", point,
                " is not from this command buffer");
      const size_t point = buffer.record(make(Submission(buffer.queue()), arguments...));
      if (pointOut) *pointOut = point;
    };
    return guard(handle, body, "recording a command");
  }
};

Ref<Command> barrier(const Submission& submission) { return makeEmptyCommand(submission.queue(), CL_COMMAND_BARRIER); }

Ref<Command> copyRect(const Submission& submission, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                      const size_t* destinationOrigin, const size_t* region, size_t sourceRowPitch,
                      size_t sourceSlicePitch, size_t destinationRowPitch, size_t destinationSlicePitch) {
  return copyBufferRect(submission, source, destination, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                        {destinationOrigin, destinationRowPitch, destinationSlicePitch}, region);
}

Ref<Command> launch(const Submission& submission, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                    const size_t* items, const size_t* groupSize) {
  return launchKernel(submission, CL_COMMAND_NDRANGE_KERNEL, kernel, {dimensions, offset, items, groupSize});
}

cl_command_buffer_khr createCommandBuffer(cl_uint count, const cl_command_queue* queues,
                                          const cl_properties* properties, cl_int* codeOut) {
  return guardResult(count != 0 && queues ? *queues : nullptr, codeOut, [&] {
    require(count == 1 && queues, CL_INVALID_VALUE, "a command buffer has one queue");
    Queue& queue = resolve<Queue>(*queues);
    auto kept = readProperties(properties, CL_INVALID_VALUE, [](cl_properties name, cl_properties flags) {
      require(name == CL_COMMAND_BUFFER_FLAGS_KHR && flags <= CL_COMMAND_BUFFER_SIMULTANEOUS_USE_KHR, CL_INVALID_VALUE,
              "command buffer property ", Hex{name}, " with value ", Hex{flags}, " is unknown");
    });
    return make<CommandBuffer>(queue, std::move(kept));
  });
}

cl_int retainCommandBuffer(cl_command_buffer_khr buffer) { return retainHandle<CommandBuffer>(buffer); }

cl_int releaseCommandBuffer(cl_command_buffer_khr buffer) { return releaseHandle<CommandBuffer>(buffer); }

cl_int finalizeCommandBuffer(cl_command_buffer_khr buffer) {
  return guard(buffer, [&] { resolve<CommandBuffer>(buffer).finalize(); });
}

cl_int enqueueCommandBuffer(cl_uint count, cl_command_queue* queues, cl_command_buffer_khr handle, cl_uint waitCount,
                            const cl_event* waitList, cl_event* eventOut) {
  return guard(handle, [&] {
    CommandBuffer& buffer = resolve<CommandBuffer>(handle);
    require(listOf(queues, count, "the list of queues").size() <= 1, CL_INVALID_VALUE,
            "a command buffer has one queue");
    Submission submission(queues ? *queues : handleOf(&buffer.queue()), waitCount, waitList);
    require(&submission.queue().device() == &buffer.queue().device(), CL_INVALID_DEVICE,
            "the command buffer was recorded for another device");
    submission.checkContext(buffer.queue().context(), "the command buffer");
    submission.submit(buffer.makeReplay(submission.queue(), CL_COMMAND_COMMAND_BUFFER_KHR), eventOut);
  });
}

void query(const CommandBuffer& buffer, cl_command_buffer_info_khr name, InfoWriter out) {
  switch (name) {
    case CL_COMMAND_BUFFER_QUEUES_KHR: return out.writeHandle(&buffer.queue());
    case CL_COMMAND_BUFFER_NUM_QUEUES_KHR: return out.write<cl_uint>(1);
    case CL_COMMAND_BUFFER_REFERENCE_COUNT_KHR: return out.write<cl_uint>(buffer.referenceCount());
    case CL_COMMAND_BUFFER_STATE_KHR:
      return out.write<cl_command_buffer_state_khr>(buffer.finalized() ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                                                       : CL_COMMAND_BUFFER_STATE_RECORDING_KHR);
    case CL_COMMAND_BUFFER_PROPERTIES_ARRAY_KHR: return out.writeArray<cl_properties>(buffer.properties());
    case kCommandBufferContext: return out.writeHandle(&buffer.queue().context());
    default: failQuery(name);
  }
}

cl_int getCommandBufferInfo(cl_command_buffer_khr buffer, cl_command_buffer_info_khr name, size_t capacity, void* value,
                            size_t* sizeOut) {
  return guard(buffer, [&] { query(resolve<CommandBuffer>(buffer), name, {capacity, value, sizeOut}); });
}

}  // namespace

void* findCommandBufferFunction(std::string_view name) {
  const NamedFunction functions[] = {
      {"clCreateCommandBufferKHR", createCommandBuffer},
      {"clRetainCommandBufferKHR", retainCommandBuffer},
      {"clReleaseCommandBufferKHR", releaseCommandBuffer},
      {"clFinalizeCommandBufferKHR", finalizeCommandBuffer},
      {"clEnqueueCommandBufferKHR", enqueueCommandBuffer},
      {"clGetCommandBufferInfoKHR", getCommandBufferInfo},
      {"clCommandBarrierWithWaitListKHR", Recorder<barrier>::record},
      {"clCommandCopyBufferKHR", Recorder<copyBuffer>::record},
      {"clCommandCopyBufferRectKHR", Recorder<copyRect>::record},
      {"clCommandCopyBufferToImageKHR", Recorder<copyBufferToImage>::record},
      {"clCommandCopyImageKHR", Recorder<copyImage>::record},
      {"clCommandCopyImageToBufferKHR", Recorder<copyImageToBuffer>::record},
      {"clCommandFillBufferKHR", Recorder<fillBuffer>::record},
      {"clCommandFillImageKHR", Recorder<fillImage>::record},
      {"clCommandNDRangeKernelKHR", Recorder<launch>::record},
      {"clCommandSVMMemcpyKHR", Recorder<copyShared>::record},
      {"clCommandSVMMemFillKHR", Recorder<fillShared>::record},
  };
  return findFunction(functions, name);
}

}  // namespace moorea::icd
