#include "runtime/image.h"

#include <algorithm>

#include "icd/info_writer.h"
#include "icd/memory_flags.h"
#include "runtime/image_format.h"

namespace moorea::icd {
namespace {

// Kernels find a pixel within a slice by 32-bit arithmetic on the row pitch.
constexpr size_t kMaxRowPitch = INT32_MAX;

bool isImageType(cl_mem_object_type type) {
  return type >= CL_MEM_OBJECT_IMAGE2D && type <= CL_MEM_OBJECT_IMAGE1D_BUFFER;
}

void checkSize(const ImageShape& shape) {
  std::array<size_t, 3> limits{kMaxImageSize2d, kMaxImageSize2d, kMaxImageLayers};
  if (shape.type == CL_MEM_OBJECT_IMAGE3D) limits.fill(kMaxImageSize3d);
  if (shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) limits[0] = kMaxImageBufferPixels;
  for (size_t axis = 0; axis < 3; ++axis)
    require(shape.size[axis] != 0 && shape.size[axis] <= limits[axis], CL_INVALID_IMAGE_SIZE, "an extent of ",
            shape.size[axis], " is not within 1 to ", limits[axis]);
}

/// The pitches are those of the memory that the application gives, if any.
ImageShape readShape(const cl_image_format* format, const cl_image_desc* description) {
  require(format && isValidFormat(*format), CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the image format is null or invalid");
  require(description && isImageType(description->image_type), CL_INVALID_IMAGE_DESCRIPTOR,
          "the image description is null or of no known type");
  require(description->num_mip_levels == 0 && description->num_samples == 0, CL_INVALID_IMAGE_DESCRIPTOR,
          "images have neither mipmaps nor samples");
  require(isSupportedFormat(*format), CL_IMAGE_FORMAT_NOT_SUPPORTED, "channel order ", Hex{format->image_channel_order},
          " with type ", Hex{format->image_channel_data_type}, " is not supported");

  ImageShape shape{description->image_type, *format, pixelBytes(*format)};
  shape.size[0] = description->image_width;
  if (shape.hasRows()) shape.size[1] = description->image_height;
  if (shape.hasSlices()) shape.size[2] = shape.isArray() ? description->image_array_size : description->image_depth;
  checkSize(shape);

  const size_t rowBytes = shape.extent()[0];
  shape.rowPitch = description->image_row_pitch != 0 ? description->image_row_pitch : rowBytes;
  require(shape.rowPitch >= rowBytes && shape.rowPitch % shape.pixelBytes == 0 &&
              shape.rowPitch <= std::max(rowBytes, kMaxRowPitch),
          CL_INVALID_IMAGE_DESCRIPTOR, "row pitch ", shape.rowPitch, " does not suit ", shape.size[0], " pixels of ",
          shape.pixelBytes, " bytes");
  const size_t sliceBytes = shape.rowPitch * shape.size[1];
  const bool givenSlicePitch = shape.hasSlices() && description->image_slice_pitch != 0;
  shape.slicePitch = givenSlicePitch ? description->image_slice_pitch : sliceBytes;
  require(shape.slicePitch >= sliceBytes && shape.slicePitch % shape.rowPitch == 0 &&
              saturatedProduct(shape.slicePitch, shape.size[2]) <= PTRDIFF_MAX,
          CL_INVALID_IMAGE_DESCRIPTOR, "slice pitch ", shape.slicePitch, " does not suit ", shape.size[1], " rows of ",
          shape.rowPitch, " bytes");
  return shape;
}

Ref<Memory> createImageOfBuffer(Context& context, cl_mem handle, cl_mem_flags flags, const ImageShape& shape) {
  Memory& buffer = resolve<Memory>(handle, CL_INVALID_IMAGE_DESCRIPTOR);
  require(buffer.isBuffer() && &buffer.context() == &context, CL_INVALID_IMAGE_DESCRIPTOR,
          "an image can only be made of a buffer in its context");
  if (shape.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    require(shape.type == CL_MEM_OBJECT_IMAGE2D, CL_INVALID_IMAGE_DESCRIPTOR, "this type of image takes no buffer");
    require(context.supports("cl_khr_image2d_from_buffer"), CL_INVALID_OPERATION,
            "no device makes 2D images of buffers");
  }
  flags = inheritFlags(buffer, flags);
  require(shape.bytes() <= buffer.size(), CL_INVALID_IMAGE_SIZE, "the image needs ", shape.bytes(),
          " bytes of a buffer of ", buffer.size());
  return make<Image>(buffer, flags, shape);
}

Ref<Memory> createOwnImage(Context& context, cl_mem_flags flags, const ImageShape& given, void* hostPointer) {
  const bool inPlace = flags & CL_MEM_USE_HOST_PTR;
  ImageShape shape = given;
  if (!inPlace) {
    const Layout tight = tightLayout(0, shape.extent());
    shape.rowPitch = tight.rowPitch;
    shape.slicePitch = tight.slicePitch;
  }
  require(shape.bytes() <= context.maxAllocationBytes(), CL_MEM_OBJECT_ALLOCATION_FAILURE, "the image needs ",
          shape.bytes(), " bytes, and at most ", context.maxAllocationBytes(), " can be allocated");
  Ref<Memory> image = make<Image>(context, flags, shape, inPlace ? hostPointer : nullptr);
  if (flags & CL_MEM_COPY_HOST_PTR)
    image->initialize(shape.layout(), locate(static_cast<const std::byte*>(hostPointer), given.layout()),
                      shape.extent());
  return image;
}

Ref<Memory> createImage(cl_context handle, const cl_mem_properties* properties, cl_mem_flags flags,
                        const cl_image_format* format, const cl_image_desc* description, void* hostPointer) {
  Context& context = resolve<Context>(handle);
  require(context.supportsImages(), CL_INVALID_OPERATION, "no device of the context has images");
  const cl_mem_flags ownFlags = checkNewMemory(properties, flags, hostPointer);
  const ImageShape shape = readShape(format, description);
  const bool ofBuffer = description->buffer || shape.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
  require(hostPointer || ofBuffer || (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
          CL_INVALID_IMAGE_DESCRIPTOR, "pitches are given without a host pointer");
  Ref<Memory> image = ofBuffer ? createImageOfBuffer(context, description->buffer, flags, shape)
                               : createOwnImage(context, ownFlags, shape, hostPointer);
  image->setHasPropertyList(properties != nullptr);
  return image;
}

/// OpenCL 1.1 had no description, and counted its faults among those of size.
Ref<Memory> createImageOfOldKind(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                                 const cl_image_desc& description, void* hostPointer) {
  try {
    return createImage(context, nullptr, flags, format, &description, hostPointer);
  } catch (const Error& error) {
    if (error.code() != CL_INVALID_IMAGE_DESCRIPTOR) throw;
    fail(CL_INVALID_IMAGE_SIZE, error.what());
  }
}

void query(const Image& image, cl_image_info name, InfoWriter out) {
  const ImageShape& shape = image.shape();
  switch (name) {
    case CL_IMAGE_FORMAT: return out.write<cl_image_format>(shape.format);
    case CL_IMAGE_ELEMENT_SIZE: return out.write<size_t>(shape.pixelBytes);
    case CL_IMAGE_ROW_PITCH: return out.write<size_t>(shape.rowPitch);
    case CL_IMAGE_SLICE_PITCH: return out.write<size_t>(shape.hasSlices() ? shape.slicePitch : 0);
    case CL_IMAGE_WIDTH: return out.write<size_t>(shape.size[0]);
    case CL_IMAGE_HEIGHT: return out.write<size_t>(shape.hasRows() ? shape.size[1] : 0);
    case CL_IMAGE_DEPTH: return out.write<size_t>(shape.type == CL_MEM_OBJECT_IMAGE3D ? shape.size[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return out.write<size_t>(shape.isArray() ? shape.size[2] : 0);
    case CL_IMAGE_BUFFER: return out.writeHandle(image.parent());
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return out.write<cl_uint>(0);
    default: failQuery(name);
  }
}

}  // namespace

extern "C" {

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* hostPointer, cl_int* codeOut) {
  return guardResult(context, codeOut,
                     [&] { return createImage(context, nullptr, flags, format, description, hostPointer); });
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                                   const cl_image_format* format, const cl_image_desc* description, void* hostPointer,
                                   cl_int* codeOut) {
  return guardResult(context, codeOut,
                     [&] { return createImage(context, properties, flags, format, description, hostPointer); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t rowPitch, void* hostPointer, cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    return createImageOfOldKind(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, rowPitch},
                                hostPointer);
  });
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t rowPitch, size_t slicePitch, void* hostPointer,
                       cl_int* codeOut) {
  return guardResult(context, codeOut, [&] {
    return createImageOfOldKind(context, flags, format,
                                {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, rowPitch, slicePitch}, hostPointer);
  });
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint capacity,
                                  cl_image_format* formatsOut, cl_uint* countOut) {
  return guard(context, [&] {
    const Context& resolved = resolve<Context>(context);
    checkMemoryFlags(flags & ~CL_MEM_KERNEL_READ_AND_WRITE);
    require(isImageType(type), CL_INVALID_VALUE, "image type ", Hex{type}, " is unknown");
    require(!formatsOut || capacity != 0, CL_INVALID_VALUE, "there is no room for any format");
    const bool supported =
        resolved.supports(flags & CL_MEM_KERNEL_READ_AND_WRITE ? "__opencl_c_read_write_images" : "__opencl_c_images");
    const std::vector<cl_image_format> formats = supported ? supportedFormats() : std::vector<cl_image_format>();
    if (formatsOut) std::copy_n(formats.begin(), std::min<size_t>(capacity, formats.size()), formatsOut);
    if (countOut) *countOut = formats.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t capacity, void* value, size_t* sizeOut) {
  return guard(image, [&] {
    const Memory& memory = resolve<Memory>(image);
    require(!memory.isBuffer(), CL_INVALID_MEM_OBJECT, "the memory object is not an image");
    query(static_cast<const Image&>(memory), name, {capacity, value, sizeOut});
  });
}

}  // extern "C"
}  // namespace moorea::icd
