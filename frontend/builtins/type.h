// For a source that is compiled once for each scalar type, which the macro T then names.
#pragma once

#include "frontend/builtins/library.h"

// clang-format off
//                      bits  signed unsigned isSigned isFloat
#define TRAITS_char     8,    char,  uchar,   1,       0
#define TRAITS_uchar    8,    char,  uchar,   0,       0
#define TRAITS_short    16,   short, ushort,  1,       0
#define TRAITS_ushort   16,   short, ushort,  0,       0
#define TRAITS_int      32,   int,   uint,    1,       0
#define TRAITS_uint     32,   int,   uint,    0,       0
#define TRAITS_long     64,   long,  ulong,   1,       0
#define TRAITS_ulong    64,   long,  ulong,   0,       0
#define TRAITS_half     16,   short, ushort,  1,       1
#define TRAITS_float    32,   int,   uint,    1,       1
#define TRAITS_double   64,   long,  ulong,   1,       1
// clang-format on

#define COLUMN_0(a, b, c, d, e) a
#define COLUMN_1(a, b, c, d, e) b
#define COLUMN_2(a, b, c, d, e) c
#define COLUMN_3(a, b, c, d, e) d
#define COLUMN_4(a, b, c, d, e) e
#define APPLY(macro, ...) macro(__VA_ARGS__)
#define TRAIT(column, type) APPLY(COLUMN_##column, JOIN(TRAITS_, type))

#define BITS TRAIT(0, T)
#define SIGNED TRAIT(1, T)  // The integer types of T's size.
#define UNSIGNED TRAIT(2, T)
#define IS_SIGNED TRAIT(3, T)
#define IS_FLOAT TRAIT(4, T)
#define VECTOR(n) JOIN(T, n)

#define SIGN_BIT ((UNSIGNED)1 << (BITS - 1))
#define T_MIN ((T)(IS_SIGNED ? SIGN_BIT : 0))  // For integer types.
#define T_MAX ((T)~T_MIN)
