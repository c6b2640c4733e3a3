// read_imageh() and write_imageh(), through their float forms.
#include "frontend/builtins/image/texel.h"

#define READ(parameters, ...) \
  BUILTIN half4 read_imageh parameters { return __builtin_convertvector(read_imagef(__VA_ARGS__), half4); }

#define SAMPLED_READS(Type, n, width, ...)                                         \
  READ((read_only Type image, sampler_t sampler, int##width c), image, sampler, c) \
  READ((read_only Type image, sampler_t sampler, float##width c), image, sampler, c)
EACH_SAMPLED_IMAGE(SAMPLED_READS)

#define WRITE(Type, width, access)                                          \
  BUILTIN void write_imageh(access Type image, int##width c, half4 color) { \
    write_imagef(image, c, __builtin_convertvector(color, float4));         \
  }
#define ACCESSES(Type, n, width, ...)                   \
  READ((read_only Type image, int##width c), image, c)  \
  READ((read_write Type image, int##width c), image, c) \
  WRITE(Type, width, write_only)                        \
  WRITE(Type, width, read_write)
EACH_IMAGE(ACCESSES)
