// convert_T(), from every scalar type, in every rounding mode, with and without saturation.
#include "frontend/builtins/rounding.h"
#include "frontend/builtins/type.h"

#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_FLOAT(X) X(float) X(double)

#define CONVERT(From, suffix, helper, rounding) \
  BUILTIN T JOIN(JOIN(convert_, T), suffix)(From x) { return helper(x, rounding); }

#define CONVERT_IN_EACH_MODE(From, sat, helper)                   \
  CONVERT(From, sat, helper, IS_FLOAT ? kToNearest : kTowardZero) \
  CONVERT(From, sat##_rte, helper, kToNearest)                    \
  CONVERT(From, sat##_rtz, helper, kTowardZero)                   \
  CONVERT(From, sat##_rtp, helper, kUpward)                       \
  CONVERT(From, sat##_rtn, helper, kDownward)

#if IS_FLOAT && BITS == 16

// An integer that a float cannot hold is far beyond the largest half.
#define FROM_INTEGER(From) \
  HELPER half convert(From x, enum Rounding rounding) { return as_half(__moorea_to_half((float)x, rounding)); }
EACH_INTEGER(FROM_INTEGER)
#define FROM_FLOAT(From) \
  HELPER half convert(From x, enum Rounding rounding) { return as_half(__moorea_to_half(x, rounding)); }
EACH_FLOAT(FROM_FLOAT)

#define CONVERSIONS(From) CONVERT_IN_EACH_MODE(From, , convert)

#elif IS_FLOAT

#define SIGNIFICAND_BITS (BITS == 32 ? FLT_MANT_DIG : DBL_MANT_DIG)

#define FROM_INTEGER(From)                                                                                          \
  HELPER T convert(From x, enum Rounding rounding) {                                                                \
    typedef TRAIT(2, From) Magnitude;                                                                               \
    const T nearest = (T)x;                                                                                         \
    if (TRAIT(0, From) <= SIGNIFICAND_BITS) return nearest;                                                         \
    const bool negative = TRAIT(3, From) && (TRAIT(1, From))x < 0;                                                  \
    const Magnitude exact = negative ? -x : x;                                                                      \
    const bool overflows = FABS(nearest) >= (T)(Magnitude) - 1;                                                     \
    const Magnitude rounded = (Magnitude)(overflows ? 0 : FABS(nearest));                                           \
    const int step = roundingStep(rounding, negative, overflows || rounded > exact, !overflows && rounded < exact); \
    return __builtin_astype(__builtin_astype(nearest, SIGNED) + step, T);                                           \
  }
EACH_INTEGER(FROM_INTEGER)

HELPER T convert(float x, enum Rounding rounding) { return (T)x; }
HELPER T convert(double x, enum Rounding rounding) { return BITS == 32 ? (T)narrowToFloat(x, rounding) : (T)x; }

#define CONVERSIONS(From) CONVERT_IN_EACH_MODE(From, , convert)

#else

#define FROM_INTEGER(From)                                                                \
  HELPER T convert(From x, enum Rounding rounding) { return (T)x; }                       \
  HELPER T saturate(From x, enum Rounding rounding) {                                     \
    const int valueBits = TRAIT(0, From) - TRAIT(3, From);                                \
    if (TRAIT(3, From) && (!IS_SIGNED || TRAIT(0, From) > BITS)) x = MAX(x, (From)T_MIN); \
    return (T)(valueBits > BITS - IS_SIGNED ? MIN(x, (From)T_MAX) : x);                   \
  }
EACH_INTEGER(FROM_INTEGER)

// Where T_MAX has more bits than From, it rounds up to the first value that is out of range.
#define FROM_FLOAT(From)                                                                                             \
  HELPER From integral(From x, enum Rounding rounding) {                                                             \
    if (rounding == kToNearest) return RINT(x);                                                                      \
    return rounding == kUpward ? __builtin_elementwise_ceil(x) : rounding == kDownward ? FLOOR(x) : x;               \
  }                                                                                                                  \
  HELPER T convert(From x, enum Rounding rounding) { return (T)integral(x, rounding); }                              \
  HELPER T saturate(From x, enum Rounding rounding) {                                                                \
    const From low = (From)T_MIN, high = (From)T_MAX, whole = integral(x, rounding);                                 \
    const From raised = whole > low ? whole : low;                                                                   \
    const T result = BITS < TRAIT(0, From) ? (T)(raised < high ? raised : high) : raised < high ? (T)raised : T_MAX; \
    return IS_SIGNED && x != x ? 0 : result;                                                                         \
  }
EACH_FLOAT(FROM_FLOAT)

#define CONVERSIONS(From) CONVERT_IN_EACH_MODE(From, , convert) CONVERT_IN_EACH_MODE(From, _sat, saturate)

#endif

EACH_INTEGER(CONVERSIONS)
EACH_FLOAT(CONVERSIONS)

HELPER T convert(half x, enum Rounding rounding) { return convert((float)x, rounding); }
#if !IS_FLOAT
HELPER T saturate(half x, enum Rounding rounding) { return saturate((float)x, rounding); }
#endif
CONVERSIONS(half)
