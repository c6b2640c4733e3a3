// An implicit diffusion step along each row of a grid, by the Thomas algorithm.
//
//@ kernel tridiagonal
//@ size rows = 64, 1024, 2^14, 2^20
//@ in float conductivity[rows * 128] = random(0.1, 1)
//@ inout float heat[rows * 128] = random(0, 1)
//@ scalar int length = 128
//@ global rows
//@ tolerance heat abs=1e-5

kernel void tridiagonal(global const float* conductivity, global float* heat, int length) {
  float upper[128];
  global const float* k = conductivity + get_global_id(0) * length;
  global float* u = heat + get_global_id(0) * length;
  upper[0] = -k[0] / (1 + 2 * k[0]);
  u[0] /= 1 + 2 * k[0];
  for (int i = 1; i < length; i++) {
    float pivot = 1 / (1 + 2 * k[i] + k[i] * upper[i - 1]);
    upper[i] = -k[i] * pivot;
    u[i] = (u[i] + k[i] * u[i - 1]) * pivot;
  }
  for (int i = length - 2; i >= 0; i--) u[i] -= upper[i] * u[i + 1];
}
