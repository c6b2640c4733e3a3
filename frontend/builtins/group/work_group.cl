// The work-group functions of T. Sub-groups combine their own lanes, and one work-item then combines the sub-groups.
#include "frontend/builtins/group/combine.h"

// Groups with more sub-groups than this take turns. The slot after these holds a value for the whole group.
#define SLOTS 64

// Slots are of one size for all types, so that a sub-group has its own to itself from one function to the next.
HELPER local T* slot(uint index) { return (local T*)(__moorea_group_scratch(SLOTS + 1) + index); }

// Takes each sub-group's total from its last lane. Returns the total of the sub-groups before this one, and leaves
// that of all in the last slot.
HELPER T acrossSubGroups(enum Operation operation, T subTotal) {
  const uint count = subGroupsOf(groupItems());
  T total = identityOf(operation), before = total;
  _Pragma("nounroll") for (uint first = 0; first < count; first += SLOTS) {
    const uint own = subGroupId() - first;
    if (own < SLOTS && LANE == subGroupSize() - 1) *slot(own) = subTotal;
    __moorea_barrier();
    if (get_local_linear_id() == 0) {
      _Pragma("nounroll") for (uint i = 0; i < MIN(count - first, (uint)SLOTS); ++i) {
        const T next = *slot(i);
        *slot(i) = total;
        total = combine(operation, total, next);
      }
      *slot(SLOTS) = total;
    }
    __moorea_barrier();
    if (own < SLOTS) before = *slot(own);
    if (count > SLOTS) __moorea_barrier();
  }
  __moorea_sub_group_barrier();
  return before;
}

#define FUNCTIONS(name, operation)                                                                         \
  BUILTIN SHARED T __moorea_across_##name(T subTotal) { return acrossSubGroups(operation, subTotal); }     \
  BUILTIN T work_group_reduce_##name(T x) {                                                                \
    __moorea_across_##name(sub_group_reduce_##name(x));                                                    \
    return *slot(SLOTS);                                                                                   \
  }                                                                                                        \
  BUILTIN T work_group_scan_inclusive_##name(T x) {                                                        \
    const T inclusive = sub_group_scan_inclusive_##name(x);                                                \
    return combine(operation, __moorea_across_##name(inclusive), inclusive);                               \
  }                                                                                                        \
  BUILTIN T work_group_scan_exclusive_##name(T x) {                                                        \
    const T inclusive = sub_group_scan_inclusive_##name(x);                                                \
    return combine(operation, __moorea_across_##name(inclusive), shifted(operation, inclusive, LANE - 1)); \
  }
FUNCTIONS(add, kAdd)
FUNCTIONS(min, kMin)
FUNCTIONS(max, kMax)

BUILTIN T work_group_broadcast(T value, size_t x, size_t y, size_t z) {
  __moorea_barrier();  // The slot may still be being read for an earlier function.
  if (get_local_id(0) == x && get_local_id(1) == y && get_local_id(2) == z) *slot(SLOTS) = value;
  __moorea_barrier();
  return *slot(SLOTS);
}

BUILTIN T work_group_broadcast(T value, size_t x, size_t y) { return work_group_broadcast(value, x, y, 0); }
BUILTIN T work_group_broadcast(T value, size_t x) { return work_group_broadcast(value, x, 0, 0); }

#if !IS_FLOAT && IS_SIGNED && BITS == 32
BUILTIN int work_group_any(int condition) {
  __moorea_across_max(sub_group_any(condition));
  return *slot(SLOTS);
}

BUILTIN int work_group_all(int condition) { return !work_group_any(!condition); }
#endif
