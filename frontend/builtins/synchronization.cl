// Barriers and fences.
#include "frontend/builtins/library.h"

#ifdef __AMDGCN__
void __moorea_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

void __moorea_sub_group_barrier(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

#define FENCE(order, acrossGroups) \
  ((acrossGroups) ? __builtin_amdgcn_fence(order, "agent") : __builtin_amdgcn_fence(order, "workgroup"))
#elif defined(__R600__)
void groupBarrier(void) __asm("llvm.r600.group.barrier");
void __moorea_barrier(void) { groupBarrier(); }

#define FENCE(order, acrossGroups) (void)(acrossGroups)  // LLVM has no fence for this processor.
#else
#define FENCE(order, acrossGroups) ((void)(acrossGroups), __atomic_thread_fence(order))
#endif

HELPER bool spansGroups(memory_scope scope) {
  return scope == memory_scope_device || scope == memory_scope_all_devices;
}

BUILTIN void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
  const bool acrossGroups = (flags & ~CLK_LOCAL_MEM_FENCE) && spansGroups(scope);
  if (order == memory_order_acquire) FENCE(__ATOMIC_ACQUIRE, acrossGroups);
  if (order == memory_order_release) FENCE(__ATOMIC_RELEASE, acrossGroups);
  if (order == memory_order_acq_rel) FENCE(__ATOMIC_ACQ_REL, acrossGroups);
  if (order == memory_order_seq_cst) FENCE(__ATOMIC_SEQ_CST, acrossGroups);
}

// The halves of an atomic operation's order.
void __moorea_fence_before(memory_order order, memory_scope scope) {
  if (order == memory_order_release || order == memory_order_acq_rel || order == memory_order_seq_cst)
    FENCE(__ATOMIC_RELEASE, spansGroups(scope));
}

void __moorea_fence_after(memory_order order, memory_scope scope) {
  if (order == memory_order_acquire || order == memory_order_acq_rel) FENCE(__ATOMIC_ACQUIRE, spansGroups(scope));
  if (order == memory_order_seq_cst) FENCE(__ATOMIC_SEQ_CST, spansGroups(scope));
}

// The specification asks only for the work-group's scope, but programs use these to pass results between groups.
BUILTIN void mem_fence(cl_mem_fence_flags flags) { FENCE(__ATOMIC_ACQ_REL, flags & CLK_GLOBAL_MEM_FENCE); }
BUILTIN void read_mem_fence(cl_mem_fence_flags flags) { FENCE(__ATOMIC_ACQUIRE, flags & CLK_GLOBAL_MEM_FENCE); }
BUILTIN void write_mem_fence(cl_mem_fence_flags flags) { FENCE(__ATOMIC_RELEASE, flags & CLK_GLOBAL_MEM_FENCE); }

BUILTIN void barrier(cl_mem_fence_flags flags) { __moorea_barrier(); }
BUILTIN void work_group_barrier(cl_mem_fence_flags flags) { __moorea_barrier(); }

BUILTIN void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  if (spansGroups(scope)) write_mem_fence(flags);
  __moorea_barrier();
  if (spansGroups(scope)) read_mem_fence(flags);
}

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags) { __moorea_sub_group_barrier(); }

BUILTIN void sub_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
  const bool reachesFurther = scope != memory_scope_sub_group;
  if (reachesFurther) atomic_work_item_fence(flags, memory_order_release, scope);
  __moorea_sub_group_barrier();
  if (reachesFurther) atomic_work_item_fence(flags, memory_order_acquire, scope);
}

#define WAIT_GROUP_EVENTS(space, ...) \
  BUILTIN void wait_group_events(int count, space event_t* events) { __moorea_barrier(); }
WAIT_GROUP_EVENTS(private)
IF_GENERIC_IS_DISTINCT(WAIT_GROUP_EVENTS)
