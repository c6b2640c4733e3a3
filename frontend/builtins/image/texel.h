// Where texels lie and how they are encoded.
//
// Rather than a case for each format, a read has three small steps that each branch on one property of it: load a
// texel of 1 to 16 bytes, spread it into channels, and convert those. Each step takes all the texels of a filter at
// once. The branches are the same for every work-item, and vanish when the descriptor is a constant.
#pragma once

#include "frontend/builtins/rounding.h"

#ifdef __AMDGCN__
typedef constant struct ImageDescriptor* Image;
#else
typedef const global struct ImageDescriptor* Image;
#endif
#define DESCRIPTOR(image) __builtin_astype(image, Image)

// X(image type, dimensions, coordinate width, position, layer). The last two are in terms of the coordinate `c`.
#define EACH_SAMPLED_IMAGE(X, ...)                        \
  X(image1d_t, 1, , (c, 0, 0), , __VA_ARGS__)             \
  X(image1d_array_t, 1, 2, (c.x, 0, 0), c.y, __VA_ARGS__) \
  X(image2d_t, 2, 2, (c, 0), , __VA_ARGS__)               \
  X(image2d_array_t, 2, 4, (c.xy, 0), c.z, __VA_ARGS__)   \
  X(image3d_t, 3, 4, (c.xyz), , __VA_ARGS__)
#define EACH_IMAGE(X, ...) X(image1d_buffer_t, 1, , (c, 0, 0), , __VA_ARGS__) EACH_SAMPLED_IMAGE(X, __VA_ARGS__)

HELPER uint layerOf(Image image) { return 0; }
HELPER uint layerOf(Image image, int layer) { return MAX(MIN(layer, (int)image->layers - 1), 0); }
HELPER uint layerOf(Image image, float layer) { return layerOf(image, convert_int_sat_rte(layer)); }
#define LAYER(image, ...) layerOf(image __VA_OPT__(, ) __VA_ARGS__)

HELPER int extent(Image image, int axis) { return axis == 0 ? image->width : axis == 1 ? image->height : image->depth; }

HELPER bool contains(Image image, int dimensions, int3 position) {
  bool inside = true;
  UNROLLED for (int axis = 0; axis < dimensions; ++axis) inside &= (uint)position[axis] < (uint)extent(image, axis);
  return inside;
}

// An image has either slices or layers, so their sum is the one that it has.
HELPER global uchar* rowOf(Image image, int3 position, uint layer) {
  return (global uchar*)image->pixels + image->slicePitch * (position.z + layer) +
         (ulong)(uint)image->rowPitch * (uint)position.y;
}

// Channel types differ in their low four bits, so a set of them fits in a word.
#define TYPE_BIT(name) (1 << (CLK_##name & 15))
#define BYTE_TYPES (TYPE_BIT(SNORM_INT8) | TYPE_BIT(UNORM_INT8) | TYPE_BIT(SIGNED_INT8) | TYPE_BIT(UNSIGNED_INT8))
#define WORD_TYPES (TYPE_BIT(FLOAT) | TYPE_BIT(SIGNED_INT32) | TYPE_BIT(UNSIGNED_INT32))

HELPER uint channelBits(Image image) {
  const uint type = 1 << (image->channelType & 15);
  return type & BYTE_TYPES ? 8 : type & WORD_TYPES ? 32 : 16;
}

HELPER uint channelCount(Image image) {
  return image->channelOrder == CLK_R ? 1 : image->channelOrder == CLK_RG ? 2 : 4;
}
HELPER uint texelBits(Image image) { return channelBits(image) * channelCount(image); }
HELPER bool isSignedNormalized(Image image) { return image->channelType <= CLK_SNORM_INT16; }

// The largest value of an integer channel.
HELPER uint channelMax(Image image, bool isSigned) { return UINT_MAX >> (32 - channelBits(image) + isSigned); }

// Between the order in memory and RGBA, either way.
HELPER float4 reordered(Image image, float4 color) { return image->channelOrder == CLK_BGRA ? color.zyxw : color; }
