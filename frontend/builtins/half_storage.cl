// vstore_half() from T, and with the float overloads vload_half().
#include "frontend/builtins/rounding.h"
#include "frontend/builtins/type.h"

// The aligned forms step over four halves for three, and touch only the three.
#define ALIGNED(n, space, p, offset) (space ushort*)((space ushort##n*)p + offset)

#define VECTOR_STORES(n, space, suffix, rounding)                                      \
  BUILTIN void vstore_half##n##suffix(VECTOR(n) data, size_t offset, space half* p) {  \
    vstore##n(__moorea_to_half(data, rounding), offset, (space ushort*)p);             \
  }                                                                                    \
  BUILTIN void vstorea_half##n##suffix(VECTOR(n) data, size_t offset, space half* p) { \
    vstore##n(__moorea_to_half(data, rounding), 0, ALIGNED(n, space, p, offset));      \
  }
#define STORES(space, suffix, rounding)                                    \
  BUILTIN void vstore_half##suffix(T data, size_t offset, space half* p) { \
    ((space ushort*)p)[offset] = __moorea_to_half(data, rounding);         \
  }                                                                        \
  EACH_VECTOR_WIDTH(VECTOR_STORES, space, suffix, rounding)
#define STORES_IN_EACH_MODE(space, ...) \
  STORES(space, , kToNearest)           \
  STORES(space, _rte, kToNearest)       \
  STORES(space, _rtz, kTowardZero)      \
  STORES(space, _rtp, kUpward)          \
  STORES(space, _rtn, kDownward)
EACH_WRITABLE_SPACE(STORES_IN_EACH_MODE)

#if BITS == 32
#define VECTOR_LOADS(n, space)                                                  \
  BUILTIN float##n vload_half##n(size_t offset, const space half* p) {          \
    return __moorea_from_half(vload##n(offset, (const space ushort*)p));        \
  }                                                                             \
  BUILTIN float##n vloada_half##n(size_t offset, const space half* p) {         \
    return __moorea_from_half(vload##n(0, ALIGNED(n, const space, p, offset))); \
  }
#define LOADS(space, ...)                                        \
  BUILTIN float vload_half(size_t offset, const space half* p) { \
    return __moorea_from_half(((const space ushort*)p)[offset]); \
  }                                                              \
  EACH_VECTOR_WIDTH(VECTOR_LOADS, space)
EACH_SPACE(LOADS)
#endif
