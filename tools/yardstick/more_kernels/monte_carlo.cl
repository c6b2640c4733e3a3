// Paths of an Asian option, with a 64-bit generator and Box-Muller normals.
//
//@ kernel monte_carlo
//@ size n = 128, 2^13, 2^17, 2^24
//@ in ulong seeds[n] = random(1, 2^48)
//@ out float payoff[n]
//@ scalar int steps = 32
//@ global n
//@ local 128
//@ tolerance payoff abs=5e-3

float uniform(ulong* state) {
  *state = *state * 6364136223846793005ul + 1442695040888963407ul;
  return ((uint)(*state >> 40) + 1) * 0x1p-24f;
}

__kernel void monte_carlo(__global const ulong* seeds, __global float* payoff, int steps) {
  ulong state = seeds[get_global_id(0)];
  float price = 100.0f, sum = 0.0f;
  for (int step = 0; step < steps; step++) {
    float radius = sqrt(-2.0f * log(uniform(&state)));
    price *= exp(0.0005f + 0.03f * radius * cospi(2.0f * uniform(&state)));
    sum += price;
  }
  payoff[get_global_id(0)] = fmax(sum / steps - 100.0f, 0.0f);
}
