// Matrix product with one work-item per element and no blocking.
//
//@ kernel sgemm_naive
//@ size n = 32, 176, 432, 2048
//@ in float a[n * n] = random(-1, 1)
//@ in float b[n * n] = random(-1, 1)
//@ out float c[n * n]
//@ scalar int n = n
//@ global n, n
//@ local 16, 16
//@ tolerance c abs=2e-4

__kernel void sgemm_naive(__global const float* a, __global const float* b, __global float* c, int n) {
  int col = get_global_id(0), row = get_global_id(1);
  float sum = 0.0f;
  for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + col];
  c[row * n + col] = sum;
}
