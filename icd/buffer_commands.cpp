#include "icd/blocks.h"
#include "icd/commands.h"

namespace moorea::icd {
namespace {

Extent readRegion(const size_t* region) {
  require(region && region[0] != 0 && region[1] != 0 && region[2] != 0, CL_INVALID_VALUE,
          "the region is null or empty");
  return {region[0], region[1], region[2]};
}

Layout layoutOf(const Rectangle& rectangle, const Extent& extent) {
  require(rectangle.origin, CL_INVALID_VALUE, "an origin is null");
  const size_t rowPitch = rectangle.rowPitch != 0 ? rectangle.rowPitch : extent[0];
  const size_t leastSlicePitch = saturatedProduct(extent[1], rowPitch);
  const size_t slicePitch = rectangle.slicePitch != 0 ? rectangle.slicePitch : leastSlicePitch;
  require(rowPitch >= extent[0], CL_INVALID_VALUE, "row pitch ", rowPitch, " is less than the region's width");
  require(slicePitch >= leastSlicePitch && slicePitch % rowPitch == 0, CL_INVALID_VALUE, "slice pitch ", slicePitch,
          " is not ", extent[1], " or more whole rows of ", rowPitch, " bytes");
  const size_t start = saturatedSum(saturatedSum(rectangle.origin[0], saturatedProduct(rectangle.origin[1], rowPitch)),
                                    saturatedProduct(rectangle.origin[2], slicePitch));
  const Layout layout{start, rowPitch, slicePitch};
  require(endOf(layout, extent) <= PTRDIFF_MAX, CL_INVALID_VALUE, "the region is beyond any memory");
  return layout;
}

MemoryBlock rectangularBlock(Memory& buffer, const Rectangle& rectangle, const Extent& extent) {
  const Layout layout = layoutOf(rectangle, extent);
  require(endOf(layout, extent) <= buffer.size(), CL_INVALID_VALUE, "the region ends at byte ", endOf(layout, extent),
          " of a buffer of ", buffer.size());
  return {buffer, layout};
}

}  // namespace

Ref<Command> copyBuffer(const Submission& submission, cl_mem source, cl_mem destination, size_t sourceOffset,
                        size_t destinationOffset, size_t size) {
  const Extent extent{size, 1, 1};
  const MemoryBlock from = linearBlock(submission.useBuffer(source), sourceOffset, extent);
  const MemoryBlock to = linearBlock(submission.useBuffer(destination), destinationOffset, extent);
  checkDisjoint(to, from, extent);
  return makeCopy(submission.queue(), CL_COMMAND_COPY_BUFFER, to, from, extent);
}

Ref<Command> copyBufferRect(const Submission& submission, cl_mem source, cl_mem destination,
                            const Rectangle& sourceSide, const Rectangle& destinationSide, const size_t* region) {
  Memory& sourceBuffer = submission.useBuffer(source);
  Memory& destinationBuffer = submission.useBuffer(destination);
  const Extent extent = readRegion(region);
  const MemoryBlock from = rectangularBlock(sourceBuffer, sourceSide, extent);
  const MemoryBlock to = rectangularBlock(destinationBuffer, destinationSide, extent);
  require(source != destination || from.layout.rowPitch == to.layout.rowPitch ||
              from.layout.slicePitch == to.layout.slicePitch,
          CL_INVALID_VALUE, "a copy within one buffer has different pitches on its two sides");
  checkDisjoint(to, from, extent);
  return makeCopy(submission.queue(), CL_COMMAND_COPY_BUFFER_RECT, to, from, extent);
}

Ref<Command> fillBuffer(const Submission& submission, cl_mem buffer, const void* pattern, size_t patternSize,
                        size_t offset, size_t size) {
  const Extent extent{size, 1, 1};
  const MemoryBlock to = linearBlock(submission.useBuffer(buffer), offset, extent);
  const ByteView bytes = readPattern(pattern, patternSize, offset, size);
  return makeFill(submission.queue(), CL_COMMAND_FILL_BUFFER, to, bytes, extent);
}

extern "C" {

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    const Extent extent{size, 1, 1};
    const MemoryBlock from = linearBlock(submission.useBuffer(buffer), offset, extent);
    const auto to = hostBlock(pointer, tightLayout(0, extent));
    checkHostMayRead(from.memory);
    submission.submit(makeRead(submission.queue(), CL_COMMAND_READ_BUFFER, to, from, extent), eventOut, blocking);
  });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    const Extent extent{size, 1, 1};
    const MemoryBlock to = linearBlock(submission.useBuffer(buffer), offset, extent);
    const auto from = hostBlock(pointer, tightLayout(0, extent));
    checkHostMayWrite(to.memory);
    submission.submit(makeWrite(submission.queue(), CL_COMMAND_WRITE_BUFFER, to, from, extent), eventOut, blocking);
  });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t sourceOffset,
                           size_t destinationOffset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyBuffer(submission, source, destination, sourceOffset, destinationOffset, size), eventOut);
  });
}

cl_int clEnqueueReadBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                               const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                               size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch, void* pointer,
                               cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    Memory& memory = submission.useBuffer(buffer);
    const Extent extent = readRegion(region);
    const MemoryBlock from = rectangularBlock(memory, {bufferOrigin, bufferRowPitch, bufferSlicePitch}, extent);
    const auto to = hostBlock(pointer, layoutOf({hostOrigin, hostRowPitch, hostSlicePitch}, extent));
    checkHostMayRead(memory);
    submission.submit(makeRead(submission.queue(), CL_COMMAND_READ_BUFFER_RECT, to, from, extent), eventOut, blocking);
  });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocking, const size_t* bufferOrigin,
                                const size_t* hostOrigin, const size_t* region, size_t bufferRowPitch,
                                size_t bufferSlicePitch, size_t hostRowPitch, size_t hostSlicePitch,
                                const void* pointer, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    Memory& memory = submission.useBuffer(buffer);
    const Extent extent = readRegion(region);
    const MemoryBlock to = rectangularBlock(memory, {bufferOrigin, bufferRowPitch, bufferSlicePitch}, extent);
    const auto from = hostBlock(pointer, layoutOf({hostOrigin, hostRowPitch, hostSlicePitch}, extent));
    checkHostMayWrite(memory);
    submission.submit(makeWrite(submission.queue(), CL_COMMAND_WRITE_BUFFER_RECT, to, from, extent), eventOut,
                      blocking);
  });
}

cl_int clEnqueueCopyBufferRect(cl_command_queue queue, cl_mem source, cl_mem destination, const size_t* sourceOrigin,
                               const size_t* destinationOrigin, const size_t* region, size_t sourceRowPitch,
                               size_t sourceSlicePitch, size_t destinationRowPitch, size_t destinationSlicePitch,
                               cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyBufferRect(submission, source, destination, {sourceOrigin, sourceRowPitch, sourceSlicePitch},
                                     {destinationOrigin, destinationRowPitch, destinationSlicePitch}, region),
                      eventOut);
  });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternSize,
                           size_t offset, size_t size, cl_uint waitCount, const cl_event* waitList,
                           cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(fillBuffer(submission, buffer, pattern, patternSize, offset, size), eventOut);
  });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut,
                         cl_int* codeOut) {
  return guardResult(queue, codeOut, [&] {
    Submission submission(queue, waitCount, waitList);
    const Extent extent{size, 1, 1};
    const MemoryBlock block = linearBlock(submission.useBuffer(buffer), offset, extent);
    require(size != 0, CL_INVALID_VALUE, "the size is 0");
    return submission.submitMap(CL_COMMAND_MAP_BUFFER, block.memory, {block.layout, extent, flags}, eventOut, blocking);
  });
}

}  // extern "C"
}  // namespace moorea::icd
