// Sparse matrix times vector in CSR form: one work-item per row, 1 to 31 entries near the diagonal.
//
//@ kernel spmv_csr
//@ size rows = 1000, 100000, 1600000, 12000000
//@ let entries = 16 * (rows + 1)
//@ in int row_start[rows + 1] = 16 * i + random(0, 16)
//@ in int columns[entries] = floor(i / 16 + random(-4000, 4000)) % rows
//@ in float values[entries] = random(-1, 1)
//@ in float x[rows] = random(-1, 1)
//@ out float y[rows]
//@ scalar int rows = rows
//@ global roundup(rows, 128)
//@ local 128
//@ tolerance y abs=1e-5

__kernel void spmv_csr(__global const int* row_start, __global const int* columns, __global const float* values,
                       __global const float* x, __global float* y, int rows) {
  int row = get_global_id(0);
  if (row < rows) {
    float sum = 0.0f;
    for (int k = row_start[row]; k < row_start[row + 1]; k++) sum += values[k] * x[columns[k]];
    y[row] = sum;
  }
}
