// Matrix product through 16x16 tiles in local memory: barriers inside a loop.
//
//@ kernel sgemm_tiled
//@ size n = 32, 160, 416, 2048
//@ in float a[n * n] = random(-1, 1)
//@ in float b[n * n] = random(-1, 1)
//@ out float c[n * n]
//@ scalar int n = n
//@ global n, n
//@ local 16, 16
//@ tolerance c abs=2e-4

#define TILE 16

__kernel void sgemm_tiled(__global const float* a, __global const float* b, __global float* c, int n) {
  __local float a_tile[TILE][TILE], b_tile[TILE][TILE];
  int tx = get_local_id(0), ty = get_local_id(1);
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (int base = 0; base < n; base += TILE) {
    a_tile[ty][tx] = a[row * n + base + tx];
    b_tile[ty][tx] = b[(base + ty) * n + col];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += a_tile[ty][k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * n + col] = sum;
}
