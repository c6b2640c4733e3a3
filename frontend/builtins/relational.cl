// Comparisons, selections and shuffles of T. Truth is 1 in a scalar and all ones in a vector, as for the operators.
#include "frontend/builtins/type.h"

BUILTIN T bitselect(T a, T b, T mask) {
  const UNSIGNED zeros = __builtin_astype(a, UNSIGNED), ones = __builtin_astype(b, UNSIGNED);
  return __builtin_astype((UNSIGNED)(zeros ^ ((zeros ^ ones) & __builtin_astype(mask, UNSIGNED))), T);
}

#define SELECT(n, Mask) \
  BUILTIN VECTOR(n) select(VECTOR(n) a, VECTOR(n) b, JOIN(Mask, n) mask) { return mask ? b : a; }
EACH_WIDTH(SELECT, SIGNED)
EACH_WIDTH(SELECT, UNSIGNED)

#define SHUFFLE(n, m)                                                                 \
  BUILTIN VECTOR(n) shuffle(VECTOR(m) x, JOIN(UNSIGNED, n) mask) {                    \
    VECTOR(n) result = 0;                                                             \
    UNROLLED for (int i = 0; i < n; ++i) result[i] = x[(uint)mask[i] % m];            \
    return result;                                                                    \
  }                                                                                   \
  BUILTIN VECTOR(n) shuffle2(VECTOR(m) x, VECTOR(m) y, JOIN(UNSIGNED, n) mask) {      \
    return (mask & (UNSIGNED)m) != (UNSIGNED)0 ? shuffle(y, mask) : shuffle(x, mask); \
  }
#define SHUFFLES_FROM(m) SHUFFLE(2, m) SHUFFLE(4, m) SHUFFLE(8, m) SHUFFLE(16, m)
SHUFFLES_FROM(2)
SHUFFLES_FROM(4)
SHUFFLES_FROM(8)
SHUFFLES_FROM(16)

#if IS_FLOAT

#define SMALLEST_NORMAL ((T)(BITS == 16 ? 0x1p-14 : BITS == 32 ? 0x1p-126 : 0x1p-1022))

#define COMPARISONS(n, Truth)                                                                         \
  BUILTIN Truth isequal(VECTOR(n) x, VECTOR(n) y) { return x == y; }                                  \
  BUILTIN Truth isnotequal(VECTOR(n) x, VECTOR(n) y) { return x != y; }                               \
  BUILTIN Truth isgreater(VECTOR(n) x, VECTOR(n) y) { return x > y; }                                 \
  BUILTIN Truth isgreaterequal(VECTOR(n) x, VECTOR(n) y) { return x >= y; }                           \
  BUILTIN Truth isless(VECTOR(n) x, VECTOR(n) y) { return x < y; }                                    \
  BUILTIN Truth islessequal(VECTOR(n) x, VECTOR(n) y) { return x <= y; }                              \
  BUILTIN Truth islessgreater(VECTOR(n) x, VECTOR(n) y) { return x < y || x > y; }                    \
  BUILTIN Truth isordered(VECTOR(n) x, VECTOR(n) y) { return x == x && y == y; }                      \
  BUILTIN Truth isunordered(VECTOR(n) x, VECTOR(n) y) { return x != x || y != y; }                    \
  BUILTIN Truth isnan(VECTOR(n) x) { return x != x; }                                                 \
  BUILTIN Truth isinf(VECTOR(n) x) { return FABS(x) == (T)INFINITY; }                                 \
  BUILTIN Truth isfinite(VECTOR(n) x) { return FABS(x) < (T)INFINITY; }                               \
  BUILTIN Truth isnormal(VECTOR(n) x) { return FABS(x) >= SMALLEST_NORMAL && FABS(x) < (T)INFINITY; } \
  BUILTIN Truth signbit(VECTOR(n) x) { return __builtin_astype(x, JOIN(SIGNED, n)) < (SIGNED)0; }
#define VECTOR_COMPARISONS(n, ...) COMPARISONS(n, JOIN(SIGNED, n))
COMPARISONS(, int)
EACH_VECTOR_WIDTH(VECTOR_COMPARISONS)

#elif IS_SIGNED

BUILTIN int any(T x) { return x < 0; }
BUILTIN int all(T x) { return x < 0; }
#define REDUCTIONS(n, ...)                               \
  BUILTIN int any(VECTOR(n) x) {                         \
    T merged = 0;                                        \
    UNROLLED for (int i = 0; i < n; ++i) merged |= x[i]; \
    return merged < 0;                                   \
  }                                                      \
  BUILTIN int all(VECTOR(n) x) { return !any(~x); }
EACH_VECTOR_WIDTH(REDUCTIONS)

#endif
