// Shared virtual memory. It is the host's memory, which all devices use in place, so maps and migrations move nothing.
#include <algorithm>

#include "icd/blocks.h"
#include "icd/commands.h"
#include "icd/memory_flags.h"

namespace moorea::icd {
namespace {

Queue& sharingQueue(const Submission& submission) {
  require(submission.queue().device().sharedMemoryCapabilities() != 0, CL_INVALID_OPERATION,
          "the device has no shared virtual memory");
  return submission.queue();
}

/// A range may be in any of the host's memory, but one that starts in an allocation must end in it.
void checkRange(const Queue& queue, const void* pointer, size_t size) {
  const SharedMemory& shared = queue.context().sharedMemory();
  require(pointer && size <= PTRDIFF_MAX, CL_INVALID_VALUE, "a pointer is null, or the size is beyond any memory");
  require(!shared.find(pointer, 1) || shared.find(pointer, size), CL_INVALID_VALUE, size,
          " bytes reach past the end of an allocation");
}

void checkAllocationFlags(const Context& context, cl_svm_mem_flags flags) {
  constexpr cl_svm_mem_flags kGrain = CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS;
  checkMemoryFlags(flags & kKernelAccessFlags);
  require((flags & ~(kKernelAccessFlags | kGrain)) == 0 && (flags & kGrain) != CL_MEM_SVM_ATOMICS, CL_INVALID_VALUE,
          "SVM flags ", Hex{flags}, " are unknown or incomplete");
  const cl_device_svm_capabilities needed = flags & CL_MEM_SVM_ATOMICS             ? CL_DEVICE_SVM_ATOMICS
                                            : flags & CL_MEM_SVM_FINE_GRAIN_BUFFER ? CL_DEVICE_SVM_FINE_GRAIN_BUFFER
                                                                                   : CL_DEVICE_SVM_COARSE_GRAIN_BUFFER;
  for (const Device* device : context.devices())
    require(device->sharedMemoryCapabilities() & needed, CL_INVALID_OPERATION, device->capabilities().name,
            " has no shared virtual memory of this kind");
}

}  // namespace

Ref<Command> copyShared(const Submission& submission, void* to, const void* from, size_t size) {
  Queue& queue = sharingQueue(submission);
  checkRange(queue, to, size);
  checkRange(queue, from, size);
  require(!blocksOverlap({reinterpret_cast<size_t>(to)}, {reinterpret_cast<size_t>(from)}, {size, 1, 1}),
          CL_MEM_COPY_OVERLAP, "the source and the destination overlap");
  return makeHostCopy(queue, CL_COMMAND_SVM_MEMCPY, to, from, size);
}

Ref<Command> fillShared(const Submission& submission, void* to, const void* pattern, size_t patternSize, size_t size) {
  Queue& queue = sharingQueue(submission);
  checkRange(queue, to, size);
  require(queue.device().capabilities().hostMemory || queue.context().sharedMemory().find(to, size), CL_INVALID_VALUE,
          "the pointer is not from clSVMAlloc");
  return makeHostFill(queue, CL_COMMAND_SVM_MEMFILL, to,
                      readPattern(pattern, patternSize, reinterpret_cast<size_t>(to), size), size);
}

extern "C" {

void* clSVMAlloc(cl_context handle, cl_svm_mem_flags flags, size_t size, cl_uint alignment) {
  return guardResult(handle, nullptr, [&] {
    Context& context = resolve<Context>(handle);
    checkAllocationFlags(context, flags);
    require(size != 0 && size <= context.maxAllocationBytes(), CL_INVALID_BUFFER_SIZE, "an allocation has 1 to ",
            context.maxAllocationBytes(), " bytes, not ", size);
    require(alignment == 0 || device::kAllocationAlignment % alignment == 0, CL_INVALID_VALUE,
            "the alignment must be a power of two up to ", device::kAllocationAlignment);
    return context.sharedMemory().allocate(context, flags & kKernelAccessFlags, size);
  });
}

void clSVMFree(cl_context context, void* pointer) {
  guard(context, [&] { resolve<Context>(context).sharedMemory().free(pointer); });
}

cl_int clEnqueueSVMFree(cl_command_queue handle, cl_uint count, void** pointers,
                        void(CL_CALLBACK* freeThem)(cl_command_queue, cl_uint, void**, void*), void* userData,
                        cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(handle, [&] {
    Submission submission(handle, waitCount, waitList);
    Queue& queue = sharingQueue(submission);
    const std::span<void*> list = listOf(pointers, count, "the list of pointers");
    auto work = [=, &queue, kept = std::vector(list.begin(), list.end())](device::Stream&) mutable {
      if (freeThem) return freeThem(handle, count, kept.data(), userData);
      for (const void* pointer : kept) queue.context().sharedMemory().free(pointer);
    };
    submission.submit(makeCommand(queue, CL_COMMAND_SVM_FREE, {}, std::move(work)), eventOut);
  });
}

cl_int clEnqueueSVMMemcpy(cl_command_queue queue, cl_bool blocking, void* to, const void* from, size_t size,
                          cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyShared(submission, to, from, size), eventOut, blocking);
  });
}

cl_int clEnqueueSVMMemFill(cl_command_queue queue, void* to, const void* pattern, size_t patternSize, size_t size,
                           cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(fillShared(submission, to, pattern, patternSize, size), eventOut);
  });
}

cl_int clEnqueueSVMMap(cl_command_queue queue, cl_bool blocking, cl_map_flags flags, void* pointer, size_t size,
                       cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    checkRange(sharingQueue(submission), pointer, size);
    require(size != 0, CL_INVALID_VALUE, "the size is 0");
    checkMapFlags(flags);
    submission.submit(makeEmptyCommand(submission.queue(), CL_COMMAND_SVM_MAP), eventOut, blocking);
  });
}

cl_int clEnqueueSVMUnmap(cl_command_queue queue, void* pointer, cl_uint waitCount, const cl_event* waitList,
                         cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    checkRange(sharingQueue(submission), pointer, 0);
    submission.submit(makeEmptyCommand(submission.queue(), CL_COMMAND_SVM_UNMAP), eventOut);
  });
}

cl_int clEnqueueSVMMigrateMem(cl_command_queue queue, cl_uint count, const void** pointers, const size_t* sizes,
                              cl_mem_migration_flags flags, cl_uint waitCount, const cl_event* waitList,
                              cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    const SharedMemory& shared = sharingQueue(submission).context().sharedMemory();
    checkMigrationFlags(flags);
    nonEmptyListOf(pointers, count, "the list of pointers");
    for (cl_uint index = 0; index < count; ++index)
      require(shared.find(pointers[index], sizes ? sizes[index] : 0).get(), CL_INVALID_VALUE, "range ", index,
              " is not within an allocation");
    submission.submit(makeEmptyCommand(submission.queue(), CL_COMMAND_SVM_MIGRATE_MEM), eventOut);
  });
}

}  // extern "C"
}  // namespace moorea::icd
