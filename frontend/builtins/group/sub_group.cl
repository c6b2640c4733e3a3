// The sub-group functions that move or combine values of T.
#include "frontend/builtins/group/combine.h"

BUILTIN T sub_group_broadcast(T x, uint lane) { return broadcast(x, lane); }
BUILTIN T sub_group_non_uniform_broadcast(T x, uint lane) { return broadcast(x, lane); }
BUILTIN T sub_group_broadcast_first(T x) { return broadcast(x, lowestOf(activeLanes())); }
BUILTIN int sub_group_non_uniform_all_equal(T x) { return __moorea_ballot(x != sub_group_broadcast_first(x)) == 0; }

BUILTIN T sub_group_shuffle(T x, uint lane) { return valueIn(x, lane); }
BUILTIN T sub_group_shuffle_xor(T x, uint mask) { return valueIn(x, LANE ^ mask); }
BUILTIN T sub_group_shuffle_up(T x, uint delta) { return valueIn(x, LANE - delta); }
BUILTIN T sub_group_shuffle_down(T x, uint delta) { return valueIn(x, LANE + delta); }
BUILTIN T sub_group_rotate(T x, int delta) { return valueIn(x, (LANE + delta) % WIDTH); }

BUILTIN T sub_group_clustered_rotate(T x, int delta, uint cluster) {
  return valueIn(x, (LANE & -cluster) | ((LANE + delta) & (cluster - 1)));
}

#define UNIFORM(name, operation)                                                                \
  BUILTIN T sub_group_reduce_##name(T x) { return reduce(operation, x); }                       \
  BUILTIN SHARED T sub_group_scan_inclusive_##name(T x) { return inclusiveScan(operation, x); } \
  BUILTIN T sub_group_scan_exclusive_##name(T x) {                                              \
    return shifted(operation, sub_group_scan_inclusive_##name(x), LANE - 1);                    \
  }
UNIFORM(add, kAdd)
UNIFORM(min, kMin)
UNIFORM(max, kMax)

HELPER int previousIn(ulong lanes) { return highestOf(lanes & lanesBelow(LANE)); }

// An inclusive scan over any set of active lanes, by pointer jumping: each step doubles how far back `previous` is.
BUILTIN SHARED T __moorea_scan(int operation, T x, ulong lanes) {
  int previous = previousIn(lanes);
  FOR_EACH_STEP(step) {
    const T earlier = valueIn(x, previous);
    const int further = __moorea_shuffle(previous, previous);
    x = previous < 0 ? x : combine(operation, earlier, x);
    previous = previous < 0 ? previous : further;
  }
  return x;
}

HELPER T reduceIn(enum Operation operation, T x, ulong lanes) {
  return valueIn(__moorea_scan(operation, x, lanes), highestOf(lanes));
}

#define NON_UNIFORM(name, operation, value, finish)                                                          \
  BUILTIN T sub_group_non_uniform_reduce_##name(T x) { return reduceIn(operation, value, activeLanes()); }   \
  BUILTIN T sub_group_non_uniform_scan_inclusive_##name(T x) {                                               \
    return __moorea_scan(operation, value, activeLanes());                                                   \
  }                                                                                                          \
  BUILTIN T sub_group_non_uniform_scan_exclusive_##name(T x) {                                               \
    const ulong lanes = activeLanes();                                                                       \
    return finish shifted(operation, __moorea_scan(operation, value, lanes), previousIn(lanes));             \
  }                                                                                                          \
  BUILTIN T sub_group_clustered_reduce_##name(T x, uint cluster) {                                           \
    return reduceIn(operation, value, activeLanes() & firstLanes(MIN(cluster, WIDTH)) << (LANE & -cluster)); \
  }
NON_UNIFORM(add, kAdd, x, )
NON_UNIFORM(mul, kMul, x, )
NON_UNIFORM(min, kMin, x, )
NON_UNIFORM(max, kMax, x, )
#if !IS_FLOAT
NON_UNIFORM(and, kAnd, x, )
NON_UNIFORM(or, kOr, x, )
NON_UNIFORM(xor, kXor, x, )
#endif
#if !IS_FLOAT && IS_SIGNED && BITS == 32
NON_UNIFORM(logical_and, kAnd, !!x, !!)
NON_UNIFORM(logical_or, kOr, !!x, )
NON_UNIFORM(logical_xor, kXor, !!x, )
#endif
