// What every source of the builtin library starts from.
#pragma once

#include "frontend/builtins/primitives.h"

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define BUILTIN __attribute__((overloadable))
#define HELPER static inline __attribute__((overloadable, always_inline))
// A large, rarely needed function of values alone. Programs call it instead of each holding copies of it.
#define SLOW_PATH static __attribute__((overloadable, noinline, const))
#define CONVERGENT __attribute__((convergent))
#define RARELY(condition) __builtin_expect(condition, 0)
