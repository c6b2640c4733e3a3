// Matrix product as tuned for cards: local tiles, and a 4x4 block of float4 accumulators per work-item.
//
//@ kernel blocked_gemm
//@ size n = 64, 256, 768, 3072
//@ in float a[n * n] = random(-1, 1)
//@ in float b[n * n] = random(-1, 1)
//@ out float c[n * n]
//@ scalar int n = n
//@ global n / 4, n / 4
//@ local 8, 8
//@ tolerance c abs=5e-4

#define TILE 32
#define DEPTH 8

__kernel void blocked_gemm(__global const float4* a, __global const float4* b, __global float4* c, int n) {
  __local float4 a_tile[TILE][DEPTH / 4], b_tile[DEPTH][TILE / 4];
  int tx = get_local_id(0), ty = get_local_id(1), lid = ty * 8 + tx, pitch = n / 4;
  float4 sums[4] = {0.0f, 0.0f, 0.0f, 0.0f};
  for (int base = 0; base < n; base += DEPTH) {
    a_tile[lid / 2][lid % 2] = a[(get_group_id(1) * TILE + lid / 2) * pitch + base / 4 + lid % 2];
    b_tile[ty][tx] = b[(base + ty) * pitch + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < DEPTH; k++)
      for (int row = 0; row < 4; row++) sums[row] += ((__local float*)a_tile[4 * ty + row])[k] * b_tile[k][tx];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int row = 0; row < 4; row++) c[(4 * get_global_id(1) + row) * pitch + get_global_id(0)] = sums[row];
}
