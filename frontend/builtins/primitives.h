// The few operations that differ between targets. Every other builtin is written once, on top of these.
#pragma once

#include "device/abi/kernel_abi.h"

// `dimension` is always a literal 0, 1 or 2.
__attribute__((const)) uint __moorea_local_id(uint dimension);
__attribute__((const)) uint __moorea_group_id(uint dimension);
// Includes the global offset.
__attribute__((const)) ulong __moorea_global_id(uint dimension);
// The size of this group, which is smaller than the enqueued size in a partial group.
__attribute__((const)) uint __moorea_local_size(uint dimension);
__attribute__((const)) constant struct HiddenArguments* __moorea_hidden_arguments(void);

// Waits for the whole group, and orders its local and global memory.
__attribute__((convergent)) void __moorea_barrier(void);

// A sub-group is this many consecutive work-items, by linear local id. The last of a group may be smaller.
__attribute__((const)) uint __moorea_max_sub_group_size(void);
__attribute__((const)) uint __moorea_lane(void);
// A bit for each lane that is active and passes true.
__attribute__((convergent)) ulong __moorea_ballot(bool condition);
// What `lane` passed as its value. Anything, if that lane is not active.
__attribute__((convergent)) uint __moorea_shuffle(uint value, uint lane);
__attribute__((convergent)) void __moorea_sub_group_barrier(void);

__attribute__((const)) bool __moorea_is_local(const generic void* pointer);
__attribute__((const)) bool __moorea_is_private(const generic void* pointer);

// Only where __moorea_has_avx512 is set: 1 / sqrt(x) to 14 bits, x 2^n for a whole n, and directed conversions.
__attribute__((const)) float __moorea_root_estimate(float x);
__attribute__((const)) float __moorea_scale_float(float x, float n);
__attribute__((const)) double __moorea_scale_double(double x, double n);
__attribute__((const)) ushort __moorea_half_rtz(float x), __moorea_half_rtp(float x), __moorea_half_rtn(float x);
__attribute__((const)) float __moorea_float_rtz(double x), __moorea_float_rtp(double x), __moorea_float_rtn(double x);

// The rest are defined by linkBuiltins(), for every target.

// Local memory for the work-group functions, which OpenCL C lets only a kernel declare.
__attribute__((const)) local ulong* __moorea_group_scratch(uint count);

// Becomes llvm.is.constant. __builtin_constant_p would be decided when the library is compiled.
__attribute__((const)) bool __moorea_is_constant(double value);

// Switches that are set for each program.
extern constant bool __moorea_fast_fma;    // fma() is an instruction.
extern constant bool __moorea_fast_ldexp;  // So is ldexp().
extern constant bool __moorea_fast_half;   // So are the conversions between half and float.
extern constant bool __moorea_on_cpu;
extern constant bool __moorea_has_avx512;
extern constant bool __moorea_atomics_flush;  // An atomic addition of floats takes denormals for zero.
extern constant bool __moorea_relaxed_math;   // The program accepts the accuracy of -cl-unsafe-math-optimizations.
