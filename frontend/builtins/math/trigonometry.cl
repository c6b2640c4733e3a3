// Sine, cosine and tangent, of radians and of half turns.
#include "frontend/builtins/math/pair.h"

// Up to here, a few multiply-adds reduce an angle accurately.
#define NEAR BY_PRECISION(0x1p19f, __moorea_fast_fma ? 0x1p40 : 0x1p20)

// a - n pi, where 2 n is a whole number.
HELPER real minusHalfTurns(real a, real n) {
  if (__moorea_fast_fma) {
    UNROLLED for (int i = 0; i < COUNT(kPi); ++i) a = FMA(n, -kPi[i], a);
    return a;
  }
  // Without fused operations, pi comes in pieces whose products with n are exact in a double.
  double rest = (double)a;
  UNROLLED for (int i = 0; i < COUNT(kPiInShortPieces); ++i) rest -= (double)n * kPiInShortPieces[i];
  return (real)rest;
}

typedef unsigned _BitInt(128) Turns;  // A fraction of a full turn.

// Payne and Hanek's reduction: only the 192 bits of 1 / (2 pi) that reach the fraction are multiplied by.
HELPER Turns turnsOf(real a) {
  const Unpacked parts = unpack(a);
  const ulong significand = parts.significand;
  const uint firstBit = parts.exponent + 64, word = firstBit / 64, shift = firstBit % 64;
  ulong window[3];
  UNROLLED for (int i = 0; i < 3; ++i) window[i] =
      __builtin_elementwise_fshl(kTurnsPerRadian[word + i], kTurnsPerRadian[word + i + 1], (ulong)shift);
  return ((Turns)(significand * window[0]) << 64) + (Turns)significand * window[1] +
         ((Turns)significand * window[2] >> 64);
}

// For less than half a turn either way.
HELPER real radiansOf(Turns turns) {
  const bool negative = turns >> 127;
  const Turns size = negative ? -turns : turns;
  const real high = (real)(SIGNED)(size >> (128 - FRACTION_BITS)) * EPSILON;
  const real low = (real)(long)(size << FRACTION_BITS >> 65) * (0x1p-63f * EPSILON);
  const Pair product = times((Pair){kTwoPi[0], kTwoPi[1]}, high);
  const real angle = product.high + multiplyAdd(low, kTwoPi[0], product.low);
  return negative ? -angle : angle;
}

#define QUARTER_TURN ((Turns)1 << 126)

// The angle within a quarter turn of zero that has the same sine as a + quarterTurns pi / 2.
SLOW_PATH real farAngleForSine(real a, int quarterTurns) {
  if (a == INF) return NOT_A_NUMBER;
  const Turns turns = turnsOf(a) + quarterTurns * QUARTER_TURN;
  return radiansOf((turns + QUARTER_TURN) >> 127 ? 2 * QUARTER_TURN - turns : turns);
}

// Between NEAR and this, doubles reduce a float angle, which keeps it in vectors.
#define MIDDLING (BITS == 32 && __moorea_on_cpu && __moorea_fast_fma ? 0x1p40f : NEAR)

// The same as farAngleForSine().
HELPER real middlingAngleForSine(double a, int quarterTurns) {
  const double shift = 0.5 * quarterTurns, sum = FMA(a, M_1_PI, shift) + 0x1.8p52, n = sum - 0x1.8p52 - shift;
  const real r = (real)FMA(n, -0x1.1a62633145c07p-53, FMA(n, -M_PI, a));
  return as_long(sum) & 1 ? -r : r;
}

HELPER real distantAngleForSine(real a, int quarterTurns) {
  real r = MIDDLING > NEAR ? middlingAngleForSine(a, quarterTurns) : 0;
  if (RARELY(a > MIDDLING)) r = farAngleForSine(a, quarterTurns);
  return r;
}

// Rounding can pass 1, and programs take acos(cos(x)) or sqrt(1 - sin(x)^2).
HELPER real sineWithinQuarterTurn(real r) { return within(ODD_SERIES(r, kSin), -1, 1); }

// sin(a + quarterTurns pi / 2), for a >= 0 and 0 or 1 quarter turns.
HELPER real sine(real a, int quarterTurns) {
  const Whole n = quarterTurns ? nearestWhole(multiplyAdd(a, (real)M_1_PI, 0.5f), 1) : nearestWhole(a, (real)M_1_PI);
  real r = minusHalfTurns(a, quarterTurns ? n.value - 0.5f : n.value);
  r = fromBits(bitsOf(r) ^ (Bits)n.integer << (BITS - 1));
  if (RARELY(a > NEAR)) r = distantAngleForSine(a, quarterTurns);
  return sineWithinQuarterTurn(r);
}

BUILTIN real sin(real x) { return RELAXED ? (real)native_sin((float)x) : timesSignOf(sine(FABS(x), 0), x); }
BUILTIN real cos(real x) { return RELAXED ? (real)native_cos((float)x) : sine(FABS(x), 1); }

// One reduction, to an eighth of a turn, serves both.
HELPER real sineAndCosine(real x, real* cosine) {
  const real a = FABS(x);
  const Whole n = nearestWhole(a, (real)M_2_PI);
  const real r = minusHalfTurns(a, n.value / 2);
  const real odd = ODD_SERIES(r, kSin), even = multiplyAdd(r * r, POLYNOMIAL(r * r, kCos), 1);
  real result = timesSignOf(n.integer & 1 ? even : odd, fromBits((Bits)n.integer << (BITS - 2)));
  *cosine = timesSignOf(n.integer & 1 ? odd : even, fromBits((Bits)(n.integer + 1) << (BITS - 2)));
  if (RARELY(a > NEAR)) {
    result = sineWithinQuarterTurn(distantAngleForSine(a, 0));
    *cosine = sineWithinQuarterTurn(distantAngleForSine(a, 1));
  }
  return timesSignOf(result, x);
}

#define SINCOS(space, ...)                                                         \
  BUILTIN real sincos(real x, space real* cosine) {                                \
    real own;                                                                      \
    const real result = RELAXED ? (own = cos(x), sin(x)) : sineAndCosine(x, &own); \
    *cosine = own;                                                                 \
    return result;                                                                 \
  }
EACH_WRITABLE_SPACE(SINCOS)

// tan(r + quarterTurns pi / 2), for r within an eighth of a turn of zero.
HELPER real tangent(real r, int quarterTurns) {
  const real t = ODD_SERIES(r, kTan);
  return quarterTurns & 1 ? -1 / t : t;
}

SLOW_PATH real farTangent(real a) {
  if (a == INF) return NOT_A_NUMBER;
  const Turns turns = turnsOf(a);
  const int quarterTurns = (int)((turns + QUARTER_TURN / 2) >> 126);
  return tangent(radiansOf(turns - quarterTurns * QUARTER_TURN), quarterTurns);
}

BUILTIN real tan(real x) {
  const real a = FABS(x);
  const Whole n = nearestWhole(a, (real)M_2_PI);
  real result = tangent(minusHalfTurns(a, n.value / 2), n.integer);
  if (RARELY(a > NEAR)) result = farTangent(a);
  return timesSignOf(result, x);
}

// Between -1 and 1, and exact.
HELPER real withinOneTurn(real halfTurns) { return multiplyAdd(RINT(halfTurns / 2), -2, halfTurns); }

// For r within 1/2 of zero. The peak is flattened, so that rounding neither misses 1 nor passes it.
// A zero comes out positive.
HELPER real sinPiNearZero(real r) {
  return FABS(r) > 0.5f - BY_PRECISION(1.5e-4f, 6.6e-9) ? COPYSIGN((real)1, r)
                                                        : multiplyAdd(r, POLYNOMIAL(r * r, kSinPi), 0);
}

// Where the sum is too large to show whether n is odd, r is zero.
BUILTIN real sinpi(real x) {
  const real n = RINT(FABS(x)), sign = fromBits(bitsOf(n + 1 / EPSILON) << (BITS - 1));
  return timesSignOf(sinPiNearZero(timesSignOf(FABS(x) - n, sign)), x);
}

BUILTIN real cospi(real x) { return sinPiNearZero(0.5f - FABS(withinOneTurn(x))); }

BUILTIN real tanpi(real x) {
  const real halfTurns = withinOneTurn(FABS(x));
  const Whole n = nearestWhole(halfTurns, 2);
  const real r = multiplyAdd(n.value, -0.5f, halfTurns);
  // The sign of a zero picks the sign of the zero or the pole.
  const real zero = n.integer == 0 || n.integer == -1 ? (real)0 : -(real)0;
  return timesSignOf(tangent(r == 0 ? zero : r * PI, n.integer), x);
}
