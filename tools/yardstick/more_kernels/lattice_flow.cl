// A collide-and-stream step of a D2Q9 lattice, with periodic edges and cells stored as structs.
//
//@ kernel lattice_flow
//@ size n = 24, 300, 1000, 5000
//@ in float cells[9 * n * n] = random(0.05, 0.15)
//@ out float next[9 * n * n]
//@ scalar int n = n
//@ scalar float omega = 1.7
//@ global n * n
//@ tolerance next abs=1e-5

typedef struct {
  float speeds[9];
} Cell;

__constant int step_x[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int step_y[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};

__kernel void lattice_flow(__global const Cell* cells, __global Cell* next, int n, float omega) {
  int id = get_global_id(0), x = id % n, y = id / n;
  Cell cell;
  float density = 0.0f, ux = 0.0f, uy = 0.0f;
  for (int k = 0; k < 9; k++) {
    cell.speeds[k] = cells[(y - step_y[k] + n) % n * n + (x - step_x[k] + n) % n].speeds[k];
    density += cell.speeds[k];
    ux += step_x[k] * cell.speeds[k];
    uy += step_y[k] * cell.speeds[k];
  }
  ux /= density;
  uy /= density;
  for (int k = 0; k < 9; k++) {
    float along = step_x[k] * ux + step_y[k] * uy, weight = k == 0 ? 4.0f / 9 : k < 5 ? 1.0f / 9 : 1.0f / 36;
    float balance = weight * density * (1.0f + 3.0f * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    cell.speeds[k] += omega * (balance - cell.speeds[k]);
  }
  next[id] = cell;
}
