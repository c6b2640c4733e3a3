// Dense matrix times vector, one row per work-item: each item walks along memory of its own.
//
//@ kernel gemv_rows
//@ size n = 64, 768, 2816, 20480
//@ in float matrix[n * n] = random(-1, 1)
//@ in float x[n] = random(-1, 1)
//@ out float y[n]
//@ scalar int n = n
//@ global n
//@ local 64
//@ tolerance y abs=1e-3

__kernel void gemv_rows(__global const float* matrix, __global const float* x, __global float* y, int n) {
  int row = get_global_id(0);
  y[row] = 0.0f;
  for (int column = 0; column < n; column++) y[row] += matrix[row * n + column] * x[column];
}
