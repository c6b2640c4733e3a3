#pragma once

#include <memory>
#include <vector>

#include "device/abi/kernel_abi.h"
#include "runtime/memory.h"

namespace moorea::runtime {

constexpr size_t kMaxImageSize2d = 16384;  ///< Also of 1D images.
constexpr size_t kMaxImageSize3d = 2048;
constexpr size_t kMaxImageLayers = 2048;
constexpr size_t kMaxImageBufferPixels = size_t{1} << 27;

/// Every type of image is slices of rows of pixels in linear memory. The layers of any array are its slices.
struct ImageShape {
  cl_mem_object_type type = 0;
  cl_image_format format{};
  size_t pixelBytes = 0;
  std::array<size_t, 3> size{1, 1, 1};  ///< Pixels, rows, slices.
  size_t rowPitch = 0;
  size_t slicePitch = 0;

  bool isArray() const { return type == CL_MEM_OBJECT_IMAGE1D_ARRAY || type == CL_MEM_OBJECT_IMAGE2D_ARRAY; }
  bool hasSlices() const { return isArray() || type == CL_MEM_OBJECT_IMAGE3D; }
  bool hasRows() const {
    return type == CL_MEM_OBJECT_IMAGE2D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE3D;
  }
  size_t bytes() const { return slicePitch * size[2]; }
  Extent extent() const { return {size[0] * pixelBytes, size[1], size[2]}; }
  Layout layout() const { return {0, rowPitch, slicePitch}; }
};

class Image final : public Memory {
 public:
  Image(Context& context, cl_mem_flags flags, const ImageShape& shape, void* applicationMemory)
      : Memory(context, shape.type, flags, shape.bytes(), applicationMemory), shape_(shape) {}
  Image(Memory& buffer, cl_mem_flags flags, const ImageShape& shape)
      : Memory(buffer, shape.type, flags, {0, shape.bytes()}), shape_(shape) {}

  const ImageShape& shape() const { return shape_; }

  /// All but the address of the pixels.
  ImageDescriptor describe() const;
  /// The address of the image's ImageDescriptor on a device.
  Address descriptor(Slot slot);

 private:
  void dispose() noexcept override;

  ImageShape shape_;
  std::vector<std::unique_ptr<device::Allocation>> descriptors_;
};

}  // namespace moorea::runtime
