#pragma once

#include <CL/cl.h>

#include <array>
#include <vector>

#include "device/abi/bytes.h"

namespace moorea::runtime {

/// Whether the specification defines this pairing of channel order and type.
bool isValidFormat(const cl_image_format& format);

/// The same for every device, image type and kind of access.
std::vector<cl_image_format> supportedFormats();
bool isSupportedFormat(const cl_image_format& format);

/// Expects a supported format, as does packColor().
size_t pixelBytes(const cl_image_format& format);

/// Converts four floats, ints or uints, as the format asks, to the pixel that write_image would store.
std::array<std::byte, 16> packColor(const cl_image_format& format, const void* color);

}  // namespace moorea::runtime
