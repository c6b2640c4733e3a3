// Atomic operations on T. Each is one relaxed LLVM operation, between fences where a stronger order is asked for.
#include "frontend/builtins/type.h"

#ifdef __AMDGCN__
#define SCOPE __MEMORY_SCOPE_DEVICE
#else
#define SCOPE __MEMORY_SCOPE_SYSTEM
#endif

#define UPDATE(operation, space, p, value) __scoped_atomic_##operation((space T*)p, value, __ATOMIC_RELAXED, SCOPE)
#define AS_BITS(value) __builtin_astype(value, UNSIGNED)

#define PRIMITIVES(space)                                                                                            \
  HELPER T exchange(volatile space void* p, T value) {                                                               \
    return __builtin_astype(__scoped_atomic_exchange_n((space UNSIGNED*)p, AS_BITS(value), __ATOMIC_RELAXED, SCOPE), \
                            T);                                                                                      \
  }                                                                                                                  \
  HELPER T compareExchange(volatile space void* p, T expected, T value) {                                            \
    UNSIGNED found = AS_BITS(expected);                                                                              \
    __scoped_atomic_compare_exchange_n((space UNSIGNED*)p, &found, AS_BITS(value), false, __ATOMIC_RELAXED,          \
                                       __ATOMIC_RELAXED, SCOPE);                                                     \
    return __builtin_astype(found, T);                                                                               \
  }
PRIMITIVES(global)
PRIMITIVES(local)
PRIMITIVES(generic)

#define EACH_OPERATION(X, ...) \
  X(add, __VA_ARGS__)          \
  X(sub, __VA_ARGS__) X(min, __VA_ARGS__) X(max, __VA_ARGS__) X(and, __VA_ARGS__) X(or, __VA_ARGS__) X(xor, __VA_ARGS__)

// OpenCL C 1.x, where the functions are named both atom_* and atomic_*.

#define OLD_OPERATION(name, space, prefix) \
  BUILTIN T prefix##name(volatile space T* p, T value) { return UPDATE(fetch_##name, space, p, value); }
#if IS_FLOAT
#define OLD_ARITHMETIC(space, prefix)
#else
#define OLD_ARITHMETIC(space, prefix)                                                   \
  EACH_OPERATION(OLD_OPERATION, space, prefix)                                          \
  BUILTIN T prefix##inc(volatile space T* p) { return UPDATE(fetch_add, space, p, 1); } \
  BUILTIN T prefix##dec(volatile space T* p) { return UPDATE(fetch_sub, space, p, 1); } \
  BUILTIN T prefix##cmpxchg(volatile space T* p, T expected, T value) { return compareExchange(p, expected, value); }
#endif
#define OLD_FUNCTIONS(space, prefix) \
  OLD_ARITHMETIC(space, prefix)      \
  BUILTIN T prefix##xchg(volatile space T* p, T value) { return exchange(p, value); }
OLD_FUNCTIONS(global, atom_)
OLD_FUNCTIONS(local, atom_)
OLD_FUNCTIONS(global, atomic_)
OLD_FUNCTIONS(local, atomic_)

// OpenCL C 2.0 and later.

#define ATOMIC JOIN(atomic_, T)

// Defined in synchronization.cl.
void __moorea_fence_before(memory_order order, memory_scope scope);
void __moorea_fence_after(memory_order order, memory_scope scope);

#define ORDERED(Result, operation)     \
  __moorea_fence_before(order, scope); \
  const Result result = operation;     \
  __moorea_fence_after(order, scope);

#define LIST(...) __VA_ARGS__

// Defines name_explicit() with and without a scope, and name().
#define ALL_FORMS(Result, name, parameters, arguments, body)                              \
  BUILTIN Result name##_explicit(LIST parameters, memory_order order, memory_scope scope) \
      body BUILTIN Result name##_explicit(LIST parameters, memory_order order) {          \
    return name##_explicit(LIST arguments, order, memory_scope_device);                   \
  }                                                                                       \
  BUILTIN Result name(LIST parameters) { return name##_explicit(LIST arguments, memory_order_seq_cst); }

#define FETCH_WITH(name, space, Operand)                                                      \
  ALL_FORMS(T, atomic_fetch_##name, (volatile space ATOMIC * p, Operand value), (p, value), { \
    ORDERED(T, UPDATE(fetch_##name, space, p, value)) return result;                          \
  })
#define FETCH(name, space) FETCH_WITH(name, space, T)

#define COMPARE_EXCHANGE(expectedSpace, space, name)                                                             \
  BUILTIN bool name##_explicit(volatile space ATOMIC* p, expectedSpace T* expected, T value, memory_order order, \
                               memory_order onFailure, memory_scope scope) {                                     \
    const T wanted = *expected;                                                                                  \
    ORDERED(T, compareExchange(p, wanted, value))                                                                \
    if (AS_BITS(result) == AS_BITS(wanted)) return true;                                                         \
    *expected = result;                                                                                          \
    return false;                                                                                                \
  }                                                                                                              \
  BUILTIN bool name##_explicit(volatile space ATOMIC* p, expectedSpace T* expected, T value, memory_order order, \
                               memory_order onFailure) {                                                         \
    return name##_explicit(p, expected, value, order, onFailure, memory_scope_device);                           \
  }                                                                                                              \
  BUILTIN bool name(volatile space ATOMIC* p, expectedSpace T* expected, T value) {                              \
    return name##_explicit(p, expected, value, memory_order_seq_cst, memory_order_seq_cst);                      \
  }
#define COMPARE_EXCHANGES(expectedSpace, space)                          \
  COMPARE_EXCHANGE(expectedSpace, space, atomic_compare_exchange_strong) \
  COMPARE_EXCHANGE(expectedSpace, space, atomic_compare_exchange_weak)

#if IS_FLOAT
// NVIDIA's instruction flushes denormal floats, which can show only if the addend is tiny.
#define ADD(space)                                                                                    \
  HELPER T add(volatile space void* p, T value) {                                                     \
    if (BITS == 64 || !__moorea_atomics_flush || !(FABS(value) < 0x1p-100f))                          \
      return UPDATE(fetch_add, space, p, value);                                                      \
    T old = __builtin_astype(__scoped_atomic_load_n((space UNSIGNED*)p, __ATOMIC_RELAXED, SCOPE), T); \
    while (AS_BITS(old + value) != AS_BITS(old)) {                                                    \
      const T found = compareExchange(p, old, old + value);                                           \
      if (AS_BITS(found) == AS_BITS(old)) break;                                                      \
      old = found;                                                                                    \
    }                                                                                                 \
    return old;                                                                                       \
  }
#define FETCH_SUM(name, space, sign)                                                    \
  ALL_FORMS(T, atomic_fetch_##name, (volatile space ATOMIC * p, T value), (p, value), { \
    ORDERED(T, add(p, sign value)) return result;                                       \
  })
#define ARITHMETIC(space) \
  ADD(space) FETCH_SUM(add, space, +) FETCH_SUM(sub, space, -) FETCH(min, space) FETCH(max, space)
#elif BITS == 64 && !IS_SIGNED  // atomic_uintptr_t also takes a ptrdiff_t.
#define ARITHMETIC(space) EACH_OPERATION(FETCH, space) FETCH_WITH(add, space, long) FETCH_WITH(sub, space, long)
#else
#define ARITHMETIC(space) EACH_OPERATION(FETCH, space)
#endif

#if BITS == 32 && IS_SIGNED && !IS_FLOAT  // atomic_flag is atomic_int.
#define FLAG(space)                                                                \
  ALL_FORMS(bool, atomic_flag_test_and_set, (volatile space atomic_flag * p), (p), \
            { return atomic_exchange_explicit(p, 1, order, scope); })              \
  ALL_FORMS(void, atomic_flag_clear, (volatile space atomic_flag * p), (p),        \
            { atomic_store_explicit(p, 0, order, scope); })
#else
#define FLAG(space)
#endif

#define FUNCTIONS(space)                                                                   \
  BUILTIN void atomic_init(volatile space ATOMIC* p, T value) { *(space T*)p = value; }    \
  ALL_FORMS(T, atomic_load, (volatile space ATOMIC * p), (p), {                            \
    ORDERED(UNSIGNED, __scoped_atomic_load_n((space UNSIGNED*)p, __ATOMIC_RELAXED, SCOPE)) \
    return __builtin_astype(result, T);                                                    \
  })                                                                                       \
  ALL_FORMS(void, atomic_store, (volatile space ATOMIC * p, T value), (p, value), {        \
    __moorea_fence_before(order, scope);                                                   \
    __scoped_atomic_store_n((space UNSIGNED*)p, AS_BITS(value), __ATOMIC_RELAXED, SCOPE);  \
    __moorea_fence_after(order, scope);                                                    \
  })                                                                                       \
  ALL_FORMS(T, atomic_exchange, (volatile space ATOMIC * p, T value), (p, value), {        \
    ORDERED(T, exchange(p, value)) return result;                                          \
  })                                                                                       \
  ARITHMETIC(space)                                                                        \
  FLAG(space)

#define NAMED_SPACE_FUNCTIONS(space) \
  FUNCTIONS(space) COMPARE_EXCHANGES(private, space) COMPARE_EXCHANGES(local, space) COMPARE_EXCHANGES(global, space)
NAMED_SPACE_FUNCTIONS(global)
NAMED_SPACE_FUNCTIONS(local)
FUNCTIONS(generic)
COMPARE_EXCHANGES(generic, generic)
