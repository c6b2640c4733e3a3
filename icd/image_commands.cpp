#include "icd/blocks.h"
#include "icd/commands.h"
#include "runtime/image_format.h"

namespace moorea::icd {
namespace {

struct ImageRegion {
  MemoryBlock block;
  Extent extent;
};

/// The API counts the layers of a 1D array in y, where they are slices here.
std::array<size_t, 3> readCoordinates(const ImageShape& shape, const size_t* values) {
  require(values, CL_INVALID_VALUE, "an origin or a region is null");
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_ARRAY) return {values[0], values[2], values[1]};
  return {values[0], values[1], values[2]};
}

ImageRegion regionOf(Image& image, const size_t* origin, const size_t* region) {
  const ImageShape& shape = image.shape();
  const std::array<size_t, 3> start = readCoordinates(shape, origin);
  const std::array<size_t, 3> size = readCoordinates(shape, region);
  for (size_t axis = 0; axis < 3; ++axis)
    require(size[axis] != 0 && fitsWithin(start[axis], size[axis], shape.size[axis]), CL_INVALID_VALUE,
            "the region is empty or outside the image");
  Layout layout = shape.layout();
  layout.start = start[0] * shape.pixelBytes + start[1] * shape.rowPitch + start[2] * shape.slicePitch;
  return {{image, layout}, {size[0] * shape.pixelBytes, size[1], size[2]}};
}

Layout hostLayout(const ImageShape& shape, const Extent& extent, size_t rowPitch, size_t slicePitch) {
  if (rowPitch == 0) rowPitch = extent[0];
  const size_t leastSlicePitch = saturatedProduct(rowPitch, extent[1]);
  require(slicePitch == 0 || shape.hasSlices(), CL_INVALID_VALUE, "a 1D or 2D image takes no slice pitch");
  if (slicePitch == 0) slicePitch = leastSlicePitch;
  const Layout layout{0, rowPitch, slicePitch};
  require(rowPitch >= extent[0] && slicePitch >= leastSlicePitch && endOf(layout, extent) <= PTRDIFF_MAX,
          CL_INVALID_VALUE, "pitches of ", rowPitch, " and ", slicePitch, " bytes do not suit the region");
  return layout;
}

/// Recounts a region's rows as slices, for a copy between a 1D array and another type of image.
void makeRowsSlices(ImageRegion& region) {
  if (region.extent[1] == 1) return;
  std::swap(region.extent[1], region.extent[2]);
  region.block.layout.slicePitch = region.block.layout.rowPitch;
}

void checkNotItsBuffer(const Image& image, const Memory& buffer) {
  require(image.type() != CL_MEM_OBJECT_IMAGE1D_BUFFER || image.parent() != &buffer, CL_INVALID_MEM_OBJECT,
          "the image is made of the same buffer");
}

}  // namespace

Ref<Command> copyImage(const Submission& submission, cl_mem sourceHandle, cl_mem destinationHandle,
                       const size_t* sourceOrigin, const size_t* destinationOrigin, const size_t* region) {
  Image& source = submission.useImage(sourceHandle);
  Image& destination = submission.useImage(destinationHandle);
  const cl_image_format& format = source.shape().format;
  require(format.image_channel_order == destination.shape().format.image_channel_order &&
              format.image_channel_data_type == destination.shape().format.image_channel_data_type,
          CL_IMAGE_FORMAT_MISMATCH, "the images have different formats");
  ImageRegion from = regionOf(source, sourceOrigin, region);
  ImageRegion to = regionOf(destination, destinationOrigin, region);
  if (from.extent != to.extent) {
    makeRowsSlices(from);
    makeRowsSlices(to);
  }
  checkDisjoint(to.block, from.block, to.extent);
  return makeCopy(submission.queue(), CL_COMMAND_COPY_IMAGE, to.block, from.block, to.extent);
}

Ref<Command> copyImageToBuffer(const Submission& submission, cl_mem imageHandle, cl_mem bufferHandle,
                               const size_t* origin, const size_t* region, size_t offset) {
  Image& image = submission.useImage(imageHandle);
  Memory& buffer = submission.useBuffer(bufferHandle);
  checkNotItsBuffer(image, buffer);
  const auto [from, extent] = regionOf(image, origin, region);
  const MemoryBlock to = linearBlock(buffer, offset, extent);
  checkDisjoint(to, from, extent);
  return makeCopy(submission.queue(), CL_COMMAND_COPY_IMAGE_TO_BUFFER, to, from, extent);
}

Ref<Command> copyBufferToImage(const Submission& submission, cl_mem bufferHandle, cl_mem imageHandle, size_t offset,
                               const size_t* origin, const size_t* region) {
  Memory& buffer = submission.useBuffer(bufferHandle);
  Image& image = submission.useImage(imageHandle);
  checkNotItsBuffer(image, buffer);
  const auto [to, extent] = regionOf(image, origin, region);
  const MemoryBlock from = linearBlock(buffer, offset, extent);
  checkDisjoint(to, from, extent);
  return makeCopy(submission.queue(), CL_COMMAND_COPY_BUFFER_TO_IMAGE, to, from, extent);
}

Ref<Command> fillImage(const Submission& submission, cl_mem handle, const void* color, const size_t* origin,
                       const size_t* region) {
  Image& image = submission.useImage(handle);
  require(color, CL_INVALID_VALUE, "the colour is null");
  const auto [to, extent] = regionOf(image, origin, region);
  const std::array<std::byte, 16> pixel = packColor(image.shape().format, color);
  const ByteView pattern(pixel.data(), image.shape().pixelBytes);
  return makeFill(submission.queue(), CL_COMMAND_FILL_IMAGE, to, pattern, extent);
}

extern "C" {

cl_int clEnqueueReadImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                          const size_t* region, size_t rowPitch, size_t slicePitch, void* pointer, cl_uint waitCount,
                          const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    Image& image = submission.useImage(handle);
    const auto [from, extent] = regionOf(image, origin, region);
    const auto to = hostBlock(pointer, hostLayout(image.shape(), extent, rowPitch, slicePitch));
    checkHostMayRead(image);
    submission.submit(makeRead(submission.queue(), CL_COMMAND_READ_IMAGE, to, from, extent), eventOut, blocking);
  });
}

cl_int clEnqueueWriteImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, const size_t* origin,
                           const size_t* region, size_t rowPitch, size_t slicePitch, const void* pointer,
                           cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    Image& image = submission.useImage(handle);
    const auto [to, extent] = regionOf(image, origin, region);
    const auto from = hostBlock(pointer, hostLayout(image.shape(), extent, rowPitch, slicePitch));
    checkHostMayWrite(image);
    submission.submit(makeWrite(submission.queue(), CL_COMMAND_WRITE_IMAGE, to, from, extent), eventOut, blocking);
  });
}

cl_int clEnqueueCopyImage(cl_command_queue queue, cl_mem sourceHandle, cl_mem destinationHandle,
                          const size_t* sourceOrigin, const size_t* destinationOrigin, const size_t* region,
                          cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyImage(submission, sourceHandle, destinationHandle, sourceOrigin, destinationOrigin, region),
                      eventOut);
  });
}

cl_int clEnqueueCopyImageToBuffer(cl_command_queue queue, cl_mem imageHandle, cl_mem bufferHandle, const size_t* origin,
                                  const size_t* region, size_t offset, cl_uint waitCount, const cl_event* waitList,
                                  cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyImageToBuffer(submission, imageHandle, bufferHandle, origin, region, offset), eventOut);
  });
}

cl_int clEnqueueCopyBufferToImage(cl_command_queue queue, cl_mem bufferHandle, cl_mem imageHandle, size_t offset,
                                  const size_t* origin, const size_t* region, cl_uint waitCount,
                                  const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(copyBufferToImage(submission, bufferHandle, imageHandle, offset, origin, region), eventOut);
  });
}

cl_int clEnqueueFillImage(cl_command_queue queue, cl_mem handle, const void* color, const size_t* origin,
                          const size_t* region, cl_uint waitCount, const cl_event* waitList, cl_event* eventOut) {
  return guard(queue, [&] {
    Submission submission(queue, waitCount, waitList);
    submission.submit(fillImage(submission, handle, color, origin, region), eventOut);
  });
}

void* clEnqueueMapImage(cl_command_queue queue, cl_mem handle, cl_bool blocking, cl_map_flags flags,
                        const size_t* origin, const size_t* region, size_t* rowPitchOut, size_t* slicePitchOut,
                        cl_uint waitCount, const cl_event* waitList, cl_event* eventOut, cl_int* codeOut) {
  return guardResult(queue, codeOut, [&] {
    Submission submission(queue, waitCount, waitList);
    Image& image = submission.useImage(handle);
    const ImageShape& shape = image.shape();
    const auto [block, extent] = regionOf(image, origin, region);
    require(rowPitchOut && (slicePitchOut || !shape.hasSlices()), CL_INVALID_VALUE, "there is nowhere to put a pitch");
    *rowPitchOut = shape.rowPitch;
    if (slicePitchOut) *slicePitchOut = shape.hasSlices() ? shape.slicePitch : 0;
    return submission.submitMap(CL_COMMAND_MAP_IMAGE, image, {block.layout, extent, flags}, eventOut, blocking);
  });
}

}  // extern "C"
}  // namespace moorea::icd
