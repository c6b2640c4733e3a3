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

// Becomes llvm.is.constant in linkBuiltins(). __builtin_constant_p would be decided when the library is compiled.
__attribute__((const)) bool __moorea_is_constant(double value);

// Switches that linkBuiltins() sets for each program.
extern constant bool __moorea_fast_fma;      // fma() is an instruction.
extern constant bool __moorea_fast_ldexp;    // So is ldexp().
extern constant bool __moorea_fast_half;     // So are the conversions between half and float.
extern constant bool __moorea_relaxed_math;  // The program accepts the accuracy of -cl-unsafe-math-optimizations.
