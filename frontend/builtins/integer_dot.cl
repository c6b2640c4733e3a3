// cl_khr_integer_dot_product.
#include "frontend/builtins/library.h"

#define DOT(Result, A, B, signs)                                                                              \
  BUILTIN Result dot(A##4 a, B##4 b) { return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w; }                \
  BUILTIN Result dot_acc_sat(A##4 a, B##4 b, Result sum) { return add_sat(dot(a, b), sum); }                  \
  BUILTIN Result dot_4x8packed_##signs##_##Result(uint a, uint b) { return dot(as_##A##4(a), as_##B##4(b)); } \
  BUILTIN Result dot_acc_sat_4x8packed_##signs##_##Result(uint a, uint b, Result sum) {                       \
    return dot_acc_sat(as_##A##4(a), as_##B##4(b), sum);                                                      \
  }
DOT(uint, uchar, uchar, uu)
DOT(int, char, char, ss)
DOT(int, uchar, char, us)
DOT(int, char, uchar, su)
