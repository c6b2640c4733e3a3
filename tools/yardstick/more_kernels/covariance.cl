// The upper triangle of a covariance matrix, accumulated in global memory as a simple port from C would.
//
//@ kernel covariance
//@ size n = 32, 96, 320, 1024
//@ in double data[n * n] = random(-1, 1)
//@ inout double result[n * n] = 0
//@ scalar int n = n
//@ requires cl_khr_fp64
//@ global n
//@ local 32
//@ tolerance result abs=1e-9

kernel void covariance(global const double* data, global double* result, int n) {
  int a = get_global_id(0);
  for (int b = a; b < n; b++) {
    result[a * n + b] = 0;
    for (int row = 0; row < n; row++) result[a * n + b] += data[row * n + a] * data[row * n + b];
    result[b * n + a] = result[a * n + b];
  }
}
