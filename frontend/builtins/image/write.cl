// write_imagef(), write_imagei() and write_imageui().
#include "frontend/builtins/image/texel.h"

BUILTIN SHARED uint4 __moorea_encode(Image image, float4 color) {
  color = reordered(image, color);
  if (image->channelType == CLK_FLOAT) return as_uint4(color);
  if (image->channelType == CLK_HALF_FLOAT) return __builtin_convertvector(__moorea_to_half(color), uint4);
  const bool isSigned = isSignedNormalized(image);
  const float highest = (int)channelMax(image, isSigned), lowest = isSigned ? -highest - 1 : 0;
  float4 level = color * highest;
  if (isSigned) level = level != level ? 0 : level;
  level = level > lowest ? level : lowest;
  // The sum's low bits are the rounded level, in two's complement.
  return as_uint4((level < highest ? level : highest) + 0x1.8p23f);
}

BUILTIN SHARED uint4 __moorea_encode(Image image, int4 color) {
  const int highest = channelMax(image, true);
  return as_uint4(MAX(MIN(color, (int4)highest), (int4)~highest));
}

BUILTIN SHARED uint4 __moorea_encode(Image image, uint4 color) { return MIN(color, (uint4)channelMax(image, false)); }

SHARED void __moorea_store_texel(Image image, int3 position, uint layer, uint4 channels) {
  uint4 texel = channels;
  if (channelBits(image) < 32) {
    channels &= channelMax(image, false);
    texel.xy = channels.even | channels.odd << channelBits(image);
    if (channelBits(image) == 8) texel.x |= texel.y << 16;
  }
  global uchar* row = rowOf(image, position, layer);
  const uint bits = texelBits(image);
  if (bits == 128)
    ((global uint4*)row)[position.x] = texel;
  else if (bits == 32)
    ((global uint*)row)[position.x] = texel.x;
  else if (bits == 8)
    row[position.x] = texel.x;
  else if (bits == 16)
    ((global ushort*)row)[position.x] = texel.x;
  else
    ((global uint2*)row)[position.x] = texel.xy;
}

// A write outside the image is undefined. It is dropped, as it is on a card.
#define WRITE(name, Color, Type, n, width, position, layer, access)                                    \
  BUILTIN void name(access Type handle, int##width c, Color color) {                                   \
    const Image image = DESCRIPTOR(handle);                                                            \
    if (contains(image, n, (int3)position))                                                            \
      __moorea_store_texel(image, (int3)position, LAYER(image, layer), __moorea_encode(image, color)); \
  }
#define WRITES(...)                        \
  WRITE(write_imagef, float4, __VA_ARGS__) \
  WRITE(write_imagei, int4, __VA_ARGS__) WRITE(write_imageui, uint4, __VA_ARGS__)
EACH_IMAGE(WRITES, write_only)
EACH_IMAGE(WRITES, read_write)
