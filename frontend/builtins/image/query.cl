// An image's size and format.
#include "frontend/builtins/image/texel.h"

#define QUERY(Result, name, Type, value)         \
  BUILTIN Result get_image_##name(Type handle) { \
    const Image image = DESCRIPTOR(handle);      \
    return value;                                \
  }

#define COMMON_QUERIES(Type, n, components, position, layer, access) \
  QUERY(int, width, access Type, image->width)                       \
  QUERY(int, channel_order, access Type, image->channelOrder)        \
  QUERY(int, channel_data_type, access Type, image->channelType)

#define PLANE_QUERIES(Type)               \
  QUERY(int, height, Type, image->height) \
  QUERY(int2, dim, Type, (int2)(image->width, image->height))

#define QUERIES(access)                                            \
  EACH_IMAGE(COMMON_QUERIES, access)                               \
  PLANE_QUERIES(access image2d_t)                                  \
  PLANE_QUERIES(access image2d_array_t)                            \
  QUERY(size_t, array_size, access image1d_array_t, image->layers) \
  QUERY(size_t, array_size, access image2d_array_t, image->layers) \
  QUERY(int, height, access image3d_t, image->height)              \
  QUERY(int, depth, access image3d_t, image->depth)                \
  QUERY(int4, dim, access image3d_t, (int4)(image->width, image->height, image->depth, 0))
QUERIES(read_only)
QUERIES(write_only)
QUERIES(read_write)
