// Updates every other spin of an Ising lattice, with a generator of random numbers for each site.
//
//@ kernel spin_lattice
//@ size n = 32, 256, 2048, 16384
//@ inout char spins[n * n] = 2 * floor(random(0, 2)) - 1
//@ inout uint seeds[n * n / 2] = random(1, 2^32)
//@ scalar int n = n
//@ scalar float beta = 0.44
//@ global n / 2, n
//@ tolerance spins outliers=1e-5

kernel void spin_lattice(global char* spins, global uint* seeds, int n, float beta) {
  int y = get_global_id(1), x = 2 * get_global_id(0) + y % 2, site = y * n + x;
  int left = x == 0 ? n - 1 : x - 1, right = x == n - 1 ? 0 : x + 1;
  int field = spins[y * n + left] + spins[y * n + right] + spins[(y + 1) % n * n + x] + spins[(y + n - 1) % n * n + x];
  uint seed = seeds[site / 2];
  seed ^= seed << 13, seed ^= seed >> 17, seed ^= seed << 5;
  seeds[site / 2] = seed;
  if (seed * 0x1p-32f < exp(-2 * beta * field * spins[site])) spins[site] = -spins[site];
}
