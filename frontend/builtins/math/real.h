// The math builtins are written once, for `real`, and compiled as float and as double.
#pragma once

#include "frontend/builtins/type.h"

typedef T real;
typedef UNSIGNED Bits;

#include "frontend/builtins/math/coefficients.h"

#if BITS == 32
#define BY_PRECISION(forFloat, forDouble) (forFloat)
#else
#define BY_PRECISION(forFloat, forDouble) (forDouble)
#endif

// AMD GPUs have instructions for some float functions, which LLVM wraps to OpenCL's accuracy.
#if BITS == 32 && defined(__AMDGCN__)
#define HAS_TRANSCENDENTAL_UNIT 1
#else
#define HAS_TRANSCENDENTAL_UNIT 0
#endif
#define RELAXED (BITS == 32 && __moorea_relaxed_math)

// With AVX-512, one instruction picks among 16 doubles. Polynomials for float are too short to gain from that.
#define HAS_TABLES (BITS == 64 && __moorea_has_avx512)
#if BITS == 64
#define WITH_TABLES(tabled, otherwise) (HAS_TABLES ? (tabled) : (otherwise))
#else
#define WITH_TABLES(tabled, otherwise) (otherwise)
#endif

#define FRACTION_BITS BY_PRECISION(23, 52)
#define EXPONENT_BIAS BY_PRECISION(127, 1023)
#define EPSILON BY_PRECISION(FLT_EPSILON, DBL_EPSILON)
#define SMALLEST_NORMAL BY_PRECISION(FLT_MIN, DBL_MIN)
#define INF ((real)INFINITY)
#define NOT_A_NUMBER ((real)NAN)
#define PI ((real)M_PI)
#define LN2 ((real)M_LN2)
#define LOG2E ((real)M_LOG2E)

HELPER Bits bitsOf(real x) { return __builtin_astype(x, Bits); }
HELPER real fromBits(Bits bits) { return __builtin_astype(bits, real); }
HELPER bool isNegative(real x) { return (SIGNED)bitsOf(x) < 0; }  // Also for -0.
HELPER real timesSignOf(real x, real sign) { return fromBits(bitsOf(x) ^ (bitsOf(sign) & SIGN_BIT)); }
HELPER bool isOdd(real x) { return FABS(x / 2 - RINT(x / 2)) == 0.5f; }

// Fused where that is faster. Everything built on it must be accurate enough either way.
HELPER real multiplyAdd(real a, real b, real c) {
#pragma OPENCL FP_CONTRACT ON
  return a * b + c;
}

// These keep a NaN.
HELPER real atMost(real x, real high) { return x > high ? high : x; }
HELPER real atLeast(real x, real low) { return x < low ? low : x; }
HELPER real within(real x, real low, real high) { return atMost(atLeast(x, low), high); }

HELPER real horner(real x, constant real* coefficients, int count, int step) {
  real sum = coefficients[(count - 1) * step];
  UNROLLED for (int i = count - 2; i >= 0; --i) sum = multiplyAdd(sum, x, coefficients[i * step]);
  return sum;
}

// A CPU would wait on one long chain of operations, so it gets two.
HELPER real polynomial(real x, constant real* coefficients, int count) {
#ifndef __AMDGCN__
  if (count >= 10) {
    const real odd = horner(x * x, coefficients + 1, count / 2, 2);
    const real even = horner(x * x, coefficients + 2, (count - 1) / 2, 2);
    return multiplyAdd(multiplyAdd(even, x, odd), x, coefficients[0]);
  }
#endif
  return horner(x, coefficients, count, 1);
}
#define COUNT(array) ((int)(sizeof(array) / sizeof(array[0])))
#define POLYNOMIAL(x, name) polynomial(x, name, COUNT(name))
#define RATIONAL(x, name) (POLYNOMIAL(x, name) / POLYNOMIAL(x, name##Denominator))
// x + x^3 P(x^2)
#define ODD_SERIES(x, name) multiplyAdd((x) * (x) * (x), POLYNOMIAL((x) * (x), name), x)

// A whole number of less than 2^22, in both its types.
typedef struct {
  real value;
  int integer;
} Whole;

// Adding this leaves no bits for a fraction, and the rounded number in the low bits of the sum.
#define ROUNDER ((real)1.5 / EPSILON)

// `step` is a power of two, and the integer counts steps.
HELPER Whole nearestMultiple(real x, real factor, real step) {
  const real rounder = ROUNDER * step, sum = multiplyAdd(x, factor, rounder);
  return (Whole){sum - rounder, (int)(bitsOf(sum) - bitsOf(rounder))};
}

HELPER Whole nearestWhole(real x, real factor) { return nearestMultiple(x, factor, 1); }

// x - n c, for a constant c split so that the first products are exact.
HELPER real minusMultiple(real x, real n, constant real* pieces, int count) {
  UNROLLED for (int i = 0; i < count; ++i) x = multiplyAdd(n, -pieces[i], x);
  return x;
}
#define MINUS_MULTIPLE(x, n, name) minusMultiple(x, n, name, COUNT(name))

// For the exponents of normal numbers.
HELPER real powerOfTwo(int n) { return fromBits((Bits)(n + EXPONENT_BIAS) << FRACTION_BITS); }

// x 2^n, for x near 1 and n up to twice the largest exponent.
HELPER real scaled(real x, int n) {
  return __moorea_fast_ldexp ? __builtin_elementwise_ldexp(x, n) : x * powerOfTwo(n >> 1) * powerOfTwo(n - (n >> 1));
}

HELPER real scaled(real x, Whole n) {
  return __moorea_has_avx512 ? JOIN(__moorea_scale_, T)(x, n.value) : scaled(x, n.integer);
}

// A finite number without a sign, as an integer times a power of two.
typedef struct {
  Bits significand;
  int exponent;
} Unpacked;

HELPER Unpacked unpack(real x) {
  const int exponent = MAX((int)(bitsOf(x) >> FRACTION_BITS), 1);
  return (Unpacked){bitsOf(x) - ((Bits)(exponent - 1) << FRACTION_BITS), exponent - EXPONENT_BIAS - FRACTION_BITS};
}

// A positive normal number as (1 + fraction) 2^exponent, where 1 + fraction is between sqrt(1/2) and sqrt(2).
typedef struct {
  real fraction;
  real exponent;
  real significand;  // 1 + fraction.
} Centered;

HELPER Centered centered(real x) {
  const Bits offset = bitsOf(x) - bitsOf((real)M_SQRT1_2);
  const int exponent = (int)(offset >> (BITS - 32)) >> (FRACTION_BITS - (BITS - 32));
  const real significand = fromBits(bitsOf(x) - (offset & (Bits)-1 << FRACTION_BITS));
  return (Centered){significand - 1, (real)exponent, significand};
}

HELPER bool isPositiveNormal(real x) {
  return bitsOf(x) - bitsOf(SMALLEST_NORMAL) < bitsOf(INF) - bitsOf(SMALLEST_NORMAL);
}

// For an x that is not a finite positive number.
HELPER real specialLogarithm(real x) { return x == 0 ? -INF : x < 0 ? NOT_A_NUMBER : x; }

// For any x. Where the logarithm is not finite, the exponent is that logarithm.
HELPER Centered centeredForLogarithm(real x) {
  Centered parts = centered(x);
  if (RARELY(!isPositiveNormal(x))) {
    const real special = specialLogarithm(x);
    parts = centered(x / EPSILON);
    parts.exponent = x > 0 && x < INF ? parts.exponent - FRACTION_BITS : special;
  }
  return parts;
}

// For a sum of squares: whether it overflowed or lost accuracy, and a factor for its terms that mends that.
HELPER bool squaresNeedScaling(real sum) { return !(sum >= 2 * SMALLEST_NORMAL / EPSILON && sum < INF); }
HELPER real scaleForSquares(real sum) {
  return sum < 1 ? BY_PRECISION(0x1p100f, 0x1p600) : BY_PRECISION(0x1p-66f, 0x1p-514);
}
HELPER real unscaleForSquares(real sum) {
  return sum < 1 ? BY_PRECISION(0x1p-100f, 0x1p-600) : BY_PRECISION(0x1p66f, 0x1p514);
}

// An exponential is split as 2^n base^r. Given tables, n goes in sixteenths, which halves the polynomial.
HELPER Whole nearestStep(real x, real factor) { return nearestMultiple(x, factor, HAS_TABLES ? 1 / 16.0f : 1); }

// What scaled() turns into that product.
#define EXPONENTIAL(r, n, name) \
  WITH_TABLES(tabledExponential(r, n, POLYNOMIAL(r, name##Short)), multiplyAdd(r, POLYNOMIAL(r, name), 1))

#if BITS == 64
HELPER real tabledExponential(real r, Whole n, real slope) {
  const real power = kExp2OfSixteenths[n.integer & 15];
  return multiplyAdd(power * r, slope, power);
}
#endif

// expm1(x) 2^shift, for an x that keeps 2^(n + shift) a normal number.
HELPER real expm1Scaled(real x, int shift) {
  const Whole n = nearestWhole(x, LOG2E);
  const real r = MINUS_MULTIPLE(x, n.value, kLn2), scale = powerOfTwo(n.integer + shift);
  return multiplyAdd(scale, multiplyAdd(r * r, POLYNOMIAL(r, kExpm1), r), scale - powerOfTwo(shift));
}
