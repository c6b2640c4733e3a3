// What every source of the builtin library starts from.
#pragma once

#include "frontend/builtins/primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline, unused))
// Keeps one copy of a function in the library, however many others call it. Programs still inline it.
#define SHARED __attribute__((weak))
#define RARELY(condition) __builtin_expect(condition, 0)
#define UNROLLED _Pragma("unroll")

#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#define EACH_VECTOR_WIDTH(X, ...) \
  X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define EACH_WIDTH(X, ...) X(, __VA_ARGS__) EACH_VECTOR_WIDTH(X, __VA_ARGS__)

#ifdef __AMDGCN__
#define __moorea_fast_fma true
#define __moorea_fast_ldexp true
#define __moorea_fast_half true
#define __moorea_on_cpu false
#define __moorea_has_avx512 false
#define __moorea_atomics_flush false
#endif

#ifdef __AMDGPU__
// A large function of values that is rarely needed. On a GPU a call would cost every kernel registers.
#define SLOW_PATH HELPER
#define IF_GENERIC_IS_DISTINCT(X, ...) X(generic, __VA_ARGS__)
#else
#define SLOW_PATH static __attribute__((overloadable, noinline, const))
// Generic and private pointers are one type here, with one mangled name.
#define IF_GENERIC_IS_DISTINCT(X, ...)
#endif

#define EACH_WRITABLE_SPACE(X, ...) \
  X(global, __VA_ARGS__) X(local, __VA_ARGS__) X(private, __VA_ARGS__) IF_GENERIC_IS_DISTINCT(X, __VA_ARGS__)
#define EACH_SPACE(X, ...) X(constant, __VA_ARGS__) EACH_WRITABLE_SPACE(X, __VA_ARGS__)

// A file that defines an overload hides the others of that name, so shared code uses LLVM's operations directly.
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max
#define FABS __builtin_elementwise_abs
#define COPYSIGN __builtin_elementwise_copysign
#define FLOOR __builtin_elementwise_floor
#define TRUNC __builtin_elementwise_trunc
#define RINT __builtin_elementwise_rint
#define SQRT __builtin_elementwise_sqrt
#define FMA __builtin_elementwise_fma
