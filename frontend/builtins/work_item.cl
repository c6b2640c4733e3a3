// Where a work-item is in its range.
#include "frontend/builtins/library.h"

#if defined(__AMDGCN__)
#define LOCAL_ID(axis) __builtin_amdgcn_workitem_id_##axis()
#define GROUP_ID(axis) __builtin_amdgcn_workgroup_id_##axis()
constant struct HiddenArguments* __moorea_hidden_arguments(void) { return __builtin_amdgcn_implicitarg_ptr(); }
#elif defined(__R600__)
#define LOCAL_ID(axis) __builtin_r600_read_tidig_##axis()
#define GROUP_ID(axis) __builtin_r600_read_tgid_##axis()
// Arguments have an address space of their own here.
#define __moorea_hidden_arguments() \
  ((__attribute__((address_space(7))) struct HiddenArguments*)__builtin_r600_implicitarg_ptr())
#endif

#define HIDDEN(field) ((size_t)__moorea_hidden_arguments()->field)

#ifdef __AMDGPU__
uint __moorea_local_id(uint d) { return d == 0 ? LOCAL_ID(x) : d == 1 ? LOCAL_ID(y) : LOCAL_ID(z); }
uint __moorea_group_id(uint d) { return d == 0 ? GROUP_ID(x) : d == 1 ? GROUP_ID(y) : GROUP_ID(z); }

uint __moorea_local_size(uint d) {
  const uint full = HIDDEN(groupSize[d]), partial = HIDDEN(remainder[d]);
  return __moorea_group_id(d) < HIDDEN(fullGroups[d]) ? full : partial;
}

ulong __moorea_global_id(uint d) {
  return HIDDEN(globalOffset[d]) + HIDDEN(groupSize[d]) * __moorea_group_id(d) + __moorea_local_id(d);
}
#endif

// Asks about all three dimensions and then picks, so that the primitives only ever see a literal.
#define QUERY(name, beyond, value)                                  \
  HELPER size_t name##In(uint d) { return value; }                  \
  BUILTIN size_t name(uint d) {                                     \
    const size_t x = name##In(0), y = name##In(1), z = name##In(2); \
    return d == 0 ? x : d == 1 ? y : d == 2 ? z : beyond;           \
  }

QUERY(get_local_id, 0, __moorea_local_id(d))
QUERY(get_group_id, 0, __moorea_group_id(d))
QUERY(get_local_size, 1, __moorea_local_size(d))
QUERY(get_enqueued_local_size, 1, HIDDEN(groupSize[d]))
QUERY(get_global_offset, 0, HIDDEN(globalOffset[d]))
QUERY(get_num_groups, 1, HIDDEN(fullGroups[d]) + (HIDDEN(remainder[d]) != 0))
QUERY(get_global_size, 1, HIDDEN(fullGroups[d]) * HIDDEN(groupSize[d]) + HIDDEN(remainder[d]))
QUERY(get_global_id, 0, __moorea_global_id(d))

BUILTIN uint get_work_dim(void) { return HIDDEN(dimensions); }

HELPER size_t idFromOffset(uint d) { return get_global_idIn(d) - get_global_offsetIn(d); }

BUILTIN size_t get_global_linear_id(void) {
  return (idFromOffset(2) * get_global_sizeIn(1) + idFromOffset(1)) * get_global_sizeIn(0) + idFromOffset(0);
}

BUILTIN size_t get_local_linear_id(void) {
  return (__moorea_local_id(2) * __moorea_local_size(1) + __moorea_local_id(1)) * __moorea_local_size(0) +
         __moorea_local_id(0);
}
