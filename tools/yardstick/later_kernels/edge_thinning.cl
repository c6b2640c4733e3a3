// Keeps a gradient only where it is the largest along its own direction, as in Canny's edge detector.
//
//@ kernel edge_thinning
//@ size n = 32, 256, 1600, 8192
//@ in float strength[n * n] = random(0, 255)
//@ in uchar direction[n * n] = random(0, 4)
//@ inout uchar edges[n * n] = 0
//@ scalar int n = n
//@ global n, n

constant int2 across[4] = {(int2)(1, 0), (int2)(1, 1), (int2)(0, 1), (int2)(-1, 1)};

kernel void edge_thinning(global const float* strength, global const uchar* direction, global uchar* edges, int n) {
  int x = get_global_id(0), y = get_global_id(1), at = y * n + x;
  if (x == 0 || y == 0 || x == n - 1 || y == n - 1) return;
  int2 step = across[direction[at]];
  float own = strength[at];
  if (own >= strength[at + step.y * n + step.x] && own > strength[at - step.y * n - step.x])
    edges[at] = own > 150 ? 255 : own > 50 ? 128 : 0;
}
