// Vector loads and stores of T, and copies by a whole work-group.
#include "frontend/builtins/type.h"

#define LOAD_AND_STORE_TYPE(n) typedef VECTOR(n) Unaligned##n __attribute__((aligned(sizeof(T))));
LOAD_AND_STORE_TYPE(2)
LOAD_AND_STORE_TYPE(4)
LOAD_AND_STORE_TYPE(8)
LOAD_AND_STORE_TYPE(16)

#define LOAD(n, space) \
  BUILTIN VECTOR(n) vload##n(size_t offset, const space T* p) { return *(const space Unaligned##n*)(p + offset * n); }
#define STORE(n, space) \
  BUILTIN void vstore##n(VECTOR(n) data, size_t offset, space T* p) { *(space Unaligned##n*)(p + offset * n) = data; }

// A three-element vector type would touch a fourth element.
#define LOADS(space, ...)                                                                                   \
  LOAD(2, space)                                                                                            \
  LOAD(4, space) LOAD(8, space) LOAD(16, space) BUILTIN VECTOR(3) vload3(size_t offset, const space T* p) { \
    p += offset * 3;                                                                                        \
    return (VECTOR(3))(p[0], p[1], p[2]);                                                                   \
  }
#define STORES(space, ...)                                                                                           \
  STORE(2, space)                                                                                                    \
  STORE(4, space) STORE(8, space) STORE(16, space) BUILTIN void vstore3(VECTOR(3) data, size_t offset, space T* p) { \
    UNROLLED for (int i = 0; i < 3; ++i) p[offset * 3 + i] = data[i];                                                \
  }
EACH_SPACE(LOADS)
EACH_WRITABLE_SPACE(STORES)

// Each work-item copies its share at once, and wait_group_events() is a barrier. The loop is the same for all of
// them, and neighbours copy neighbouring elements.
#define COPY(Element, To, From, toStride, fromStride)                                             \
  const uint items = get_local_size(0) * get_local_size(1) * get_local_size(2);                   \
  _Pragma("nounroll") for (size_t first = 0; first < count; first += items) {                     \
    const size_t i = first + get_local_linear_id();                                               \
    if (i < count) ((To Element*)to)[i * toStride] = ((const From Element*)from)[i * fromStride]; \
  }                                                                                               \
  return event;

#define COPIES_BETWEEN(n, Element, To, From, toStride, fromStride)                                                   \
  BUILTIN event_t async_work_group_strided_copy(To VECTOR(n) * to, const From VECTOR(n) * from, size_t count,        \
                                                size_t stride, event_t event){COPY(                                  \
      Element, To, From, toStride, fromStride)} BUILTIN event_t async_work_group_copy(To VECTOR(n) * to,             \
                                                                                      const From VECTOR(n) * from,   \
                                                                                      size_t count, event_t event) { \
    return copyScalars((To T*)to, (const From T*)from, count * (sizeof(Element) / sizeof(T)), event);                \
  }

HELPER event_t copyScalars(local T* to, const global T* from, size_t count,
                           event_t event){COPY(T, local, global, 1, 1)} HELPER event_t
    copyScalars(global T* to, const local T* from, size_t count, event_t event){COPY(T, global, local, 1, 1)}

#define COPIES(n, Element)                             \
  COPIES_BETWEEN(n, Element, local, global, 1, stride) \
  COPIES_BETWEEN(n, Element, global, local, stride, 1) \
  BUILTIN void prefetch(const global VECTOR(n) * p, size_t count) {}
COPIES(, T) COPIES(2, VECTOR(2)) COPIES(3, VECTOR(4)) COPIES(4, VECTOR(4)) COPIES(8, VECTOR(8)) COPIES(16, VECTOR(16))
