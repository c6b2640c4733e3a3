#include "runtime/image_format.h"

#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <initializer_list>
#include <string_view>

#include "device/host/threads.h"

namespace moorea::runtime {
namespace {

enum class Encoding : uint8_t { Unorm, Snorm, Unsigned, Signed, Real };

struct ChannelType {
  cl_channel_type name;
  Encoding encoding;
  uint8_t bytes;
};

constexpr ChannelType kChannelTypes[] = {
    {CL_UNORM_INT8, Encoding::Unorm, 1},        {CL_UNORM_INT16, Encoding::Unorm, 2},
    {CL_SNORM_INT8, Encoding::Snorm, 1},        {CL_SNORM_INT16, Encoding::Snorm, 2},
    {CL_UNSIGNED_INT8, Encoding::Unsigned, 1},  {CL_UNSIGNED_INT16, Encoding::Unsigned, 2},
    {CL_UNSIGNED_INT32, Encoding::Unsigned, 4}, {CL_SIGNED_INT8, Encoding::Signed, 1},
    {CL_SIGNED_INT16, Encoding::Signed, 2},     {CL_SIGNED_INT32, Encoding::Signed, 4},
    {CL_HALF_FLOAT, Encoding::Real, 2},         {CL_FLOAT, Encoding::Real, 4},
};

struct ChannelOrder {
  cl_channel_order name;
  std::string_view components;  ///< As they lie in memory.
  cl_channel_type onlyType = 0;
};

constexpr ChannelOrder kChannelOrders[] = {
    {CL_R, "r"},
    {CL_RG, "rg"},
    {CL_RGBA, "rgba"},
    {CL_BGRA, "bgra", CL_UNORM_INT8},
};

template <class Row, size_t count>
const Row* findRow(const Row (&rows)[count], cl_uint name) {
  const Row* row = std::ranges::find(rows, name, &Row::name);
  return row == std::end(rows) ? nullptr : row;
}

bool isOneOf(cl_uint value, std::initializer_list<cl_uint> values) {
  return std::ranges::find(values, value) != values.end();
}

int64_t normalize(float value, float lowest, int64_t scale) {
  return std::isnan(value) ? 0 : std::llrint(std::clamp(value, lowest, 1.0F) * static_cast<float>(scale));
}

/// The channel is the low bytes of the result.
int64_t encodeChannel(const ChannelType& type, uint32_t bits) {
  const int64_t unsignedMax = (int64_t{1} << (8 * type.bytes)) - 1;
  const int64_t signedMax = unsignedMax / 2;
  const auto real = std::bit_cast<float>(bits);
  switch (type.encoding) {
    case Encoding::Unorm: return normalize(real, 0, unsignedMax);
    case Encoding::Snorm: return normalize(real, -1, signedMax);
    case Encoding::Unsigned: return std::min<int64_t>(bits, unsignedMax);
    case Encoding::Signed: return std::clamp<int64_t>(std::bit_cast<int32_t>(bits), -signedMax - 1, signedMax);
    case Encoding::Real: return type.bytes == 2 ? cl_half_from_float(real, CL_HALF_RTE) : bits;
  }
  return 0;
}

}  // namespace

bool isValidFormat(const cl_image_format& format) {
  const cl_channel_type name = format.image_channel_data_type;
  const ChannelType* type = findRow(kChannelTypes, name);
  switch (format.image_channel_order) {
    case CL_R:
    case CL_A:
    case CL_Rx:
    case CL_RG:
    case CL_RA:
    case CL_RGx: return type != nullptr;
    case CL_RGBA: return type || name == CL_UNORM_INT_101010_2;
    case CL_RGB:
    case CL_RGBx: return isOneOf(name, {CL_UNORM_SHORT_565, CL_UNORM_SHORT_555, CL_UNORM_INT_101010});
    case CL_ARGB:
    case CL_BGRA:
    case CL_ABGR: return type && type->bytes == 1;
    case CL_INTENSITY:
    case CL_LUMINANCE: return type && type->encoding != Encoding::Unsigned && type->encoding != Encoding::Signed;
    case CL_DEPTH: return isOneOf(name, {CL_UNORM_INT16, CL_FLOAT});
    case CL_sRGB:
    case CL_sRGBx:
    case CL_sRGBA:
    case CL_sBGRA: return name == CL_UNORM_INT8;
    default: return false;
  }
}

bool isSupportedFormat(const cl_image_format& format) {
  const ChannelOrder* order = findRow(kChannelOrders, format.image_channel_order);
  return order && findRow(kChannelTypes, format.image_channel_data_type) &&
         (order->onlyType == 0 || order->onlyType == format.image_channel_data_type);
}

std::vector<cl_image_format> supportedFormats() {
  std::vector<cl_image_format> formats;
  for (const ChannelOrder& order : kChannelOrders)
    for (const ChannelType& type : kChannelTypes)
      if (isSupportedFormat({order.name, type.name})) formats.push_back({order.name, type.name});
  return formats;
}

size_t pixelBytes(const cl_image_format& format) {
  return findRow(kChannelOrders, format.image_channel_order)->components.size() *
         findRow(kChannelTypes, format.image_channel_data_type)->bytes;
}

std::array<std::byte, 16> packColor(const cl_image_format& format, const void* color) {
  const device::KernelFloatMode roundToNearest;
  const ChannelType& type = *findRow(kChannelTypes, format.image_channel_data_type);
  std::array<uint32_t, 4> rgba{};
  std::memcpy(rgba.data(), color, sizeof rgba);

  std::array<std::byte, 16> pixel{};
  std::byte* next = pixel.data();
  for (const char component : findRow(kChannelOrders, format.image_channel_order)->components) {
    const int64_t channel = encodeChannel(type, rgba[std::string_view("rgba").find(component)]);
    std::memcpy(next, &channel, type.bytes);
    next += type.bytes;
  }
  return pixel;
}

}  // namespace moorea::runtime
