// Reductions and scans of T over the lanes of a sub-group, in as many steps as its width has bits.
#pragma once

#include "frontend/builtins/group/lanes.h"
#include "frontend/builtins/type.h"

enum Operation { kAdd, kMul, kMin, kMax, kAnd, kOr, kXor };

HELPER T combine(enum Operation operation, T a, T b) {
#if IS_FLOAT
  if (operation == kMin) return fmin(a, b);
  if (operation == kMax) return fmax(a, b);
#else
  if (operation == kMin) return MIN(a, b);
  if (operation == kMax) return MAX(a, b);
  if (operation == kAnd) return a & b;
  if (operation == kOr) return a | b;
  if (operation == kXor) return a ^ b;
#endif
  return operation == kAdd ? a + b : a * b;
}

HELPER T identityOf(enum Operation operation) {
#if IS_FLOAT
  const T highest = (T)INFINITY, lowest = -highest;
#else
  const T highest = T_MAX, lowest = T_MIN;
#endif
  return operation == kMin ? highest : operation == kMax ? lowest : (T)(operation == kAnd ? -1 : operation == kMul);
}

// Applies a function of 32 bits and a lane to a value of any size.
#define BY_WORDS(function, x, lane)                                       \
  const ulong bits = __builtin_astype(x, UNSIGNED);                       \
  const ulong high = BITS == 64 ? function((uint)(bits >> 32), lane) : 0; \
  return __builtin_astype((UNSIGNED)(high << 32 | (uint)function((uint)bits, lane)), T);

HELPER T valueIn(T x, uint lane){BY_WORDS(__moorea_shuffle, x, lane)}

// For a lane that is the same in all active lanes.
HELPER T broadcast(T x, uint lane) {
#ifdef __AMDGCN__
  BY_WORDS(__builtin_amdgcn_readlane, x, lane)
#else
  return valueIn(x, lane);
#endif
}

// The width is a constant only once the library is linked, so the loop is unrolled for the largest.
#define FOR_EACH_STEP(step) UNROLLED for (uint step = 1; step < 64; step *= 2) if (step < WIDTH)

// These two need every lane of the sub-group to be active.

HELPER T reduce(enum Operation operation, T x) {
  FOR_EACH_STEP(step) {
    const T other = valueIn(x, LANE ^ step);
    x = (LANE ^ step) < subGroupSize() ? combine(operation, x, other) : x;
  }
  return broadcast(x, 0);  // In a partial sub-group, other lanes may have missed values.
}

HELPER T inclusiveScan(enum Operation operation, T x) {
  FOR_EACH_STEP(step) {
    const T earlier = valueIn(x, LANE - step);
    x = LANE >= step ? combine(operation, earlier, x) : x;
  }
  return x;
}

// Turns an inclusive scan into an exclusive one. `previous` is negative for the first lane.
HELPER T shifted(enum Operation operation, T inclusive, int previous) {
  const T earlier = valueIn(inclusive, previous);
  return previous < 0 ? identityOf(operation) : earlier;
}
