// Particles add their charge to the four nearest grid points, with float atomics made of compare-and-swap.
//
//@ kernel deposit_charge
//@ size n = 2^10, 2^14, 2^18, 2^24
//@ in float2 positions[n] = random(0, 511)
//@ inout float grid[512 * 512] = 0
//@ global n
//@ tolerance grid abs=1e-3 rel=1e-4

void add(volatile global float* cell, float amount) {
  uint seen, found = as_uint(*cell);
  do {
    seen = found;
    found = atomic_cmpxchg((volatile global uint*)cell, seen, as_uint(as_float(seen) + amount));
  } while (found != seen);
}

kernel void deposit_charge(global const float2* positions, global float* grid) {
  float2 corner, part = fract(positions[get_global_id(0)], &corner);
  global float* cell = grid + (int)corner.y * 512 + (int)corner.x;
  add(cell, (1 - part.x) * (1 - part.y));
  add(cell + 1, part.x * (1 - part.y));
  add(cell + 512, (1 - part.x) * part.y);
  add(cell + 513, part.x * part.y);
}
