// The elastic stress in each tetrahedron of a mesh, from 3 x 3 matrices in double precision.
//
//@ kernel element_forces
//@ requires cl_khr_fp64
//@ size n = 256, 2^13, 2^18, 2^23
//@ in double positions[3 * (n + 64)] = random(0, 1)
//@ in int4 corners[n] = floor(i / 4) + random(0, 64)
//@ in double rest[9 * n] = random(-1, 1)
//@ out double stress[9 * n]
//@ global n
//@ tolerance stress abs=1e-9

typedef struct {
  double at[3][3];
} Matrix;

Matrix product(Matrix a, Matrix b, bool transposed) {
  Matrix result = {0};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      for (int k = 0; k < 3; k++) result.at[i][j] += (transposed ? a.at[k][i] : a.at[i][k]) * b.at[k][j];
  return result;
}

kernel void element_forces(global const double* positions, global const int* corners, global const Matrix* rest,
                           global Matrix* stress) {
  int id = get_global_id(0);
  Matrix edges;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      edges.at[i][j] = positions[3 * corners[4 * id + j + 1] + i] - positions[3 * corners[4 * id] + i];
  Matrix gradient = product(edges, rest[id], false), strain = product(gradient, gradient, true);
  double trace = strain.at[0][0] + strain.at[1][1] + strain.at[2][2] - 3;
  for (int i = 0; i < 3; i++) strain.at[i][i] += 0.3 * trace - 1;
  stress[id] = product(gradient, strain, false);
}
