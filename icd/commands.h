// The commands that can be both enqueued and recorded into a command buffer: each checks its arguments and is made.
#pragma once

#include "icd/submission.h"

namespace moorea::icd {

/// One side of a rectangular transfer, as the application gives it.
struct Rectangle {
  const size_t* origin;
  size_t rowPitch;
  size_t slicePitch;
};

/// An ND-range as the application gives it.
struct Range {
  cl_uint dimensions;
  const size_t* offset;
  const size_t* items;
  const size_t* groupSize;
};

Ref<Command> copyBuffer(const Submission& submission, cl_mem source, cl_mem destination, size_t sourceOffset,
                        size_t destinationOffset, size_t size);
Ref<Command> copyBufferRect(const Submission& submission, cl_mem source, cl_mem destination,
                            const Rectangle& sourceSide, const Rectangle& destinationSide, const size_t* region);
Ref<Command> fillBuffer(const Submission& submission, cl_mem buffer, const void* pattern, size_t patternSize,
                        size_t offset, size_t size);

Ref<Command> copyImage(const Submission& submission, cl_mem sourceHandle, cl_mem destinationHandle,
                       const size_t* sourceOrigin, const size_t* destinationOrigin, const size_t* region);
Ref<Command> copyImageToBuffer(const Submission& submission, cl_mem imageHandle, cl_mem bufferHandle,
                               const size_t* origin, const size_t* region, size_t offset);
Ref<Command> copyBufferToImage(const Submission& submission, cl_mem bufferHandle, cl_mem imageHandle, size_t offset,
                               const size_t* origin, const size_t* region);
Ref<Command> fillImage(const Submission& submission, cl_mem handle, const void* color, const size_t* origin,
                       const size_t* region);

Ref<Command> copyShared(const Submission& submission, void* to, const void* from, size_t size);
Ref<Command> fillShared(const Submission& submission, void* to, const void* pattern, size_t patternSize, size_t size);

Ref<Command> launchKernel(const Submission& submission, cl_command_type type, cl_kernel handle, const Range& range);

}  // namespace moorea::icd
