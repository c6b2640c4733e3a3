// One step of 2D heat diffusion: a five-point stencil with clamped edges.
//
//@ kernel diffuse
//@ size n = 60, 1300, 5300, 18000
//@ in float heat[n * n] = random(0, 100)
//@ out float next[n * n]
//@ scalar int width = n
//@ scalar int height = n
//@ scalar float rate = 0.2
//@ global roundup(n, 32), roundup(n, 8)
//@ local 32, 8
//@ tolerance next abs=1e-4

__kernel void diffuse(__global const float* heat, __global float* next, int width, int height, float rate) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float centre = heat[y * width + x];
  float west = heat[y * width + max(x - 1, 0)];
  float east = heat[y * width + min(x + 1, width - 1)];
  float north = heat[max(y - 1, 0) * width + x];
  float south = heat[min(y + 1, height - 1) * width + x];
  next[y * width + x] = centre + rate * (west + east + north + south - 4.0f * centre);
}
