// Where a generic pointer points. Clang turns to_global() and the like into calls of these.
#include "frontend/builtins/library.h"

#ifdef __AMDGCN__
bool __moorea_is_local(const generic void* p) { return __builtin_amdgcn_is_shared(p); }
bool __moorea_is_private(const generic void* p) { return __builtin_amdgcn_is_private(p); }
#endif

local void* __to_local(generic void* p) { return __moorea_is_local(p) ? (local void*)p : NULL; }
private
void* __to_private(generic void* p) { return __moorea_is_private(p) ? (private void*)p : NULL; }
global void* __to_global(generic void* p) {
  return __moorea_is_local(p) || __moorea_is_private(p) ? NULL : (global void*)p;
}

BUILTIN cl_mem_fence_flags get_fence(const generic void* p) {
  return __moorea_is_local(p) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
BUILTIN cl_mem_fence_flags get_fence(generic void* p) { return get_fence((const generic void*)p); }
