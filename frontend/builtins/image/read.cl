// read_imagef(), read_imagei() and read_imageui(), by the specification's formulas for addressing and filtering.
#include "frontend/builtins/image/texel.h"

#define FOR_EACH(i, count) UNROLLED for (int i = 0; i < (count); ++i)

// Bytes beyond a small texel are zero. So is a whole border texel, in every format.
HELPER void load(Image image, int count, const int3* positions, uint layer, uint4* texels) {
#define LOAD_AS(Type, widened)                                                                  \
  FOR_EACH(i, count) {                                                                          \
    const Type bytes = ((const global Type*)rowOf(image, positions[i], layer))[positions[i].x]; \
    texels[i] = (uint4)widened;                                                                 \
  }
  const uint bits = texelBits(image);
  if (bits == 128)
    LOAD_AS(uint4, (bytes))
  else if (bits == 32)
    LOAD_AS(uint, (bytes, 0, 0, 0))
  else if (bits == 8)
    LOAD_AS(uchar, (bytes, 0, 0, 0))
  else if (bits == 16)
    LOAD_AS(ushort, (bytes, 0, 0, 0))
  else
    LOAD_AS(uint2, (bytes, 0, 0))
}

// For channels of 8 or 16 bits.
HELPER int4 spread(Image image, uint4 texel, bool isSigned) {
  const uint bits = channelBits(image), upper = bits == 8 ? texel.x >> 16 : texel.y;
  const uint4 atTop = (uint4)(texel.xx, upper, upper) << (uint2)(32 - bits, 32 - 2 * bits).xyxy;
  return as_int4(atTop) >> (32 - bits) & (isSigned ? -1 : (int)channelMax(image, false));
}

HELPER void decode(Image image, int count, const uint4* texels, float4* colors) {
  FOR_EACH(i, count) colors[i] = as_float4(texels[i]);
  if (image->channelType == CLK_FLOAT) return;
  const bool isSigned = isSignedNormalized(image);
  int4 channels[8];
  FOR_EACH(i, count) channels[i] = spread(image, texels[i], isSigned);
  if (image->channelType == CLK_HALF_FLOAT) {
    FOR_EACH(i, count) colors[i] = __moorea_from_half(__builtin_convertvector(channels[i], ushort4));
    return;
  }
  // With these reciprocals, the largest value gives exactly 1.
  const float step =
      channelBits(image) == 8 ? (isSigned ? 1.0f / 127 : 1.0f / 255) : (isSigned ? 1.0f / 32767 : 1.0f / 65535);
  const int lowest = isSigned ? -channelMax(image, true) : 0;
  FOR_EACH(i, count) colors[i] = __builtin_convertvector(MAX(channels[i], (int4)lowest), float4) * step;
}

HELPER float4 completed(Image image, float4 color) {
  if (channelCount(image) < 4) color.w = 1;
  return reordered(image, color);
}

SHARED float4 __moorea_float_color(Image image, uint4 texel) {
  float4 color;
  decode(image, 1, &texel, &color);
  return completed(image, color);
}

SHARED int4 __moorea_integer_color(Image image, uint4 texel, bool isSigned) {
  int4 color = channelBits(image) == 32 ? as_int4(texel) : spread(image, texel, isSigned);
  if (channelCount(image) < 4) color.w = 1;
  return color;
}

constant void* __translate_sampler_initializer(int bits) { return (constant void*)(ulong)(uint)bits; }
#define SAMPLER_BITS(sampler) (uint) __builtin_astype(sampler, ulong)
#define ADDRESSING(sampler) ((sampler) & 0xe)

// Without addressing, a position outside the image is undefined. It reads the border, as it does on a card.
HELPER uint4 texelAt(Image image, uint sampler, int dimensions, int3 position, uint layer) {
  const bool toEdge = ADDRESSING(sampler) == CLK_ADDRESS_CLAMP_TO_EDGE;
  if (toEdge) FOR_EACH(axis, dimensions) position[axis] = MAX(MIN(position[axis], extent(image, axis) - 1), 0);
  uint4 texel = 0;
  if (toEdge || contains(image, dimensions, position)) load(image, 1, &position, layer, &texel);
  return texel;
}

HELPER float unnormalized(uint sampler, float s, float size) {
  if (!(sampler & CLK_NORMALIZED_COORDS_TRUE)) return s;
  if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) s -= FLOOR(s);
  if (ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) s = FABS(s - 2 * RINT(s / 2));
  return s * size;
}

// An index that is safe to load from, whatever the coordinate was, and whether to use the border instead.
typedef struct {
  int index;
  bool border;
} Tap;

HELPER Tap tapAt(uint sampler, float index, float size) {
  if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) index += index < 0 ? size : index >= size ? -size : 0;
  const float raised = index > 0 ? index : 0, inside = raised < size - 1 ? raised : size - 1;
  return (Tap){(int)inside, ADDRESSING(sampler) == CLK_ADDRESS_CLAMP && inside != index};
}

// Loads the 2^dimensions corners of a box, or with `count` 1 its first. Bit `axis` of a corner picks its tap.
HELPER void loadCorners(Image image, int dimensions, int count, Tap taps[3][2], uint layer, uint4* texels) {
  int3 positions[8];
  FOR_EACH(i, count) {
    positions[i] = 0;
    FOR_EACH(axis, dimensions) positions[i][axis] = taps[axis][i >> axis & 1].index;
  }
  load(image, count, positions, layer, texels);
  FOR_EACH(i, count) {
    bool border = false;
    FOR_EACH(axis, dimensions) border |= taps[axis][i >> axis & 1].border;
    texels[i] = border ? 0 : texels[i];
  }
}

HELPER uint4 texelAt(Image image, uint sampler, int dimensions, float3 position, uint layer) {
  Tap taps[3][2];
  FOR_EACH(axis, dimensions) {
    const float size = extent(image, axis);
    taps[axis][0] = tapAt(sampler, FLOOR(unnormalized(sampler, position[axis], size)), size);
  }
  uint4 texel;
  loadCorners(image, dimensions, 1, taps, layer, &texel);
  return texel;
}

HELPER float4 interpolated(Image image, uint sampler, int dimensions, float3 position, uint layer) {
  Tap taps[3][2];
  float weights[3][2];
  FOR_EACH(axis, dimensions) {
    const float size = extent(image, axis), u = unnormalized(sampler, position[axis], size) - 0.5f;
    FOR_EACH(side, 2) taps[axis][side] = tapAt(sampler, side ? FLOOR(u) + 1 : FLOOR(u), size);
    weights[axis][1] = u - FLOOR(u);
    weights[axis][0] = 1 - weights[axis][1];
  }
  const int count = 1 << dimensions;
  uint4 texels[8];
  float4 colors[8], sum = -0.0f;
  loadCorners(image, dimensions, count, taps, layer, texels);
  decode(image, count, texels, colors);
  FOR_EACH(i, count) {
#pragma OPENCL FP_CONTRACT ON
    float weight = 1;
    FOR_EACH(axis, dimensions) weight *= weights[axis][i >> axis & 1];
    sum = weight * colors[i] + sum;
  }
  return completed(image, sum);
}

#define STEPS(n)                                                                                   \
  BUILTIN SHARED uint4 __moorea_texel##n(Image image, uint sampler, int3 position, uint layer) {   \
    return texelAt(image, sampler, n, position, layer);                                            \
  }                                                                                                \
  BUILTIN SHARED uint4 __moorea_texel##n(Image image, uint sampler, float3 position, uint layer) { \
    return texelAt(image, sampler, n, position, layer);                                            \
  }                                                                                                \
  SHARED float4 __moorea_interpolated##n(Image image, uint sampler, float3 position, uint layer) { \
    return interpolated(image, sampler, n, position, layer);                                       \
  }
STEPS(1)
STEPS(2)
STEPS(3)

#define PLACE(Coordinate, position, layer) (Coordinate##3) position, LAYER(DESCRIPTOR(image), layer)

#define INTEGER_READS(parameters, texel)                                                                 \
  BUILTIN int4 read_imagei parameters { return __moorea_integer_color(DESCRIPTOR(image), texel, true); } \
  BUILTIN uint4 read_imageui parameters { return as_uint4(__moorea_integer_color(DESCRIPTOR(image), texel, false)); }
#define NEAREST_READS(parameters, texel)                                                           \
  BUILTIN float4 read_imagef parameters { return __moorea_float_color(DESCRIPTOR(image), texel); } \
  INTEGER_READS(parameters, texel)

#define SAMPLED_READS(Type, n, width, position, layer, ...)                                                 \
  NEAREST_READS((read_only Type image, sampler_t sampler, int##width c),                                    \
                __moorea_texel##n(DESCRIPTOR(image), SAMPLER_BITS(sampler), PLACE(int, position, layer)))   \
  INTEGER_READS((read_only Type image, sampler_t sampler, float##width c),                                  \
                __moorea_texel##n(DESCRIPTOR(image), SAMPLER_BITS(sampler), PLACE(float, position, layer))) \
  BUILTIN float4 read_imagef(read_only Type image, sampler_t sampler, float##width c) {                     \
    const uint bits = SAMPLER_BITS(sampler);                                                                \
    if (bits & CLK_FILTER_LINEAR)                                                                           \
      return __moorea_interpolated##n(DESCRIPTOR(image), bits, PLACE(float, position, layer));              \
    return __moorea_float_color(DESCRIPTOR(image),                                                          \
                                __moorea_texel##n(DESCRIPTOR(image), bits, PLACE(float, position, layer))); \
  }
EACH_SAMPLED_IMAGE(SAMPLED_READS)

#define PLAIN_READS(Type, n, width, position, layer, access) \
  NEAREST_READS((access Type image, int##width c),           \
                __moorea_texel##n(DESCRIPTOR(image), CLK_ADDRESS_NONE, PLACE(int, position, layer)))
EACH_IMAGE(PLAIN_READS, read_only)
EACH_IMAGE(PLAIN_READS, read_write)
