// One stage of a number-theoretic transform modulo a 62-bit prime, with Montgomery products.
//
//@ kernel butterflies
//@ size n = 2^10, 2^16, 2^21, 2^26
//@ in ulong twiddles[1024] = random(0, 2^52)
//@ inout ulong values[2 * n] = random(0, 2^52)
//@ scalar uint span = 1024
//@ global n

#define PRIME 4179340454199820289UL
#define MINUS_INVERSE 4179340454199820287UL

ulong product(ulong a, ulong b) {
  ulong low = a * b, sum = mul_hi(a, b) + mul_hi(low * MINUS_INVERSE, PRIME) + (low != 0);
  return sum >= PRIME ? sum - PRIME : sum;
}

kernel void butterflies(global const ulong* twiddles, global ulong* values, uint span) {
  uint id = get_global_id(0), k = id & (span - 1), first = 2 * (id - k) + k;
  ulong a = values[first], b = product(values[first + span], twiddles[k]);
  values[first] = a + b >= PRIME ? a + b - PRIME : a + b;
  values[first + span] = a >= b ? a - b : a + PRIME - b;
}
