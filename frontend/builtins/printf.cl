// The part of printf that runs on the device. The compiler turns each call into this and some stores.
#include "frontend/builtins/library.h"

// Room for a record, or null when the buffer is full. Only whole records are ever counted as used.
global uint* __moorea_printf_reserve(uint bytes) {
  global struct PrintfHeader* header = (global struct PrintfHeader*)__moorea_hidden_arguments()->printfBuffer;
  uint used = __atomic_load_n(&header->used, __ATOMIC_RELAXED);
  do {
    if (bytes > header->capacity - used) return NULL;
  } while (!__atomic_compare_exchange_n(&header->used, &used, used + bytes, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
  return (global uint*)((global char*)(header + 1) + used);
}
