// One 8x8 linear system per work-item, by Gaussian elimination with partial pivoting in a private
// array that is indexed by data. Each matrix is a diagonally dominant one with its rows rotated.
//
//@ kernel solve_systems
//@ size n = 128, 2^13, 2^17, 2^21
//@ in float matrices[64 * n] = random(-1, 1) + 12 * (1 - min(1, (i + floor(i / 64) - floor(i / 8)) % 8))
//@ inout float vectors[8 * n] = random(-10, 10)
//@ global n
//@ local 64
//@ tolerance vectors abs=1e-5

#define N 8

__kernel void solve_systems(__global const float* matrices, __global float* vectors) {
  size_t id = get_global_id(0);
  float m[N][N + 1];
  for (int r = 0; r < N; r++) {
    for (int c = 0; c < N; c++) m[r][c] = matrices[(id * N + r) * N + c];
    m[r][N] = vectors[id * N + r];
  }

  for (int k = 0; k < N; k++) {
    int pivot = k;
    for (int r = k + 1; r < N; r++)
      if (fabs(m[r][k]) > fabs(m[pivot][k])) pivot = r;
    for (int c = k; c <= N; c++) {
      float held = m[k][c];
      m[k][c] = m[pivot][c];
      m[pivot][c] = held;
    }
    for (int r = k + 1; r < N; r++) {
      float factor = m[r][k] / m[k][k];
      for (int c = k + 1; c <= N; c++) m[r][c] -= factor * m[k][c];
    }
  }

  for (int r = N - 1; r >= 0; r--) {
    for (int c = r + 1; c < N; c++) m[r][N] -= m[r][c] * m[c][N];
    m[r][N] /= m[r][r];
    vectors[id * N + r] = m[r][N];
  }
}
