// The structures that the driver writes and kernels read. This file is both C++ and OpenCL C.
// Stored program binaries depend on every offset here.
#pragma once

#ifdef __OPENCL_C_VERSION__
typedef ushort uint16_t;
typedef uint uint32_t;
typedef ulong uint64_t;
#else
#include <cstdint>
namespace moorea {
#endif

/// Follows the explicit arguments on every device, laid out as in HSA code object v5.
struct HiddenArguments {
  uint32_t fullGroups[3];  ///< Not counting a partial last group.
  uint16_t groupSize[3];
  uint16_t remainder[3];  ///< The size of the partial last group, or 0.
  uint64_t reserved0[2];
  uint64_t globalOffset[3];
  uint16_t dimensions;
  uint16_t reserved1[3];
  uint64_t printfBuffer;
  uint64_t reserved2[5];
  uint32_t dynamicLocalBytes;
  uint32_t reserved3[17];
  uint32_t privateAperture;  ///< This and the next two are the device's to fill in, where its code needs them.
  uint32_t localAperture;
  uint64_t queue;
  uint64_t reserved4[6];
};

/// An image argument is the 8-byte address of one of these. Unused extents are 1.
/// A sampler argument is 8 bytes too: the CLK_* bits of an OpenCL C sampler literal.
struct ImageDescriptor {
  uint64_t pixels;
  uint64_t rowPitch;
  uint64_t slicePitch;  ///< Between the slices of a 3D image or the layers of any array.
  uint32_t width;
  uint32_t height;
  uint32_t depth;
  uint32_t layers;
  uint32_t channelOrder;  ///< CL_RGBA and so on, which equal OpenCL C's CLK_ values.
  uint32_t channelType;
};

/// Opens the printf buffer. Records follow it, reserved by adding to `used`.
struct PrintfHeader {
  uint32_t used;
  uint32_t capacity;
};

#ifndef __OPENCL_C_VERSION__
static_assert(sizeof(HiddenArguments) == 256);
}  // namespace moorea
#endif
