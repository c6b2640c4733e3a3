// Two steps of heat flow on a chip, in overlapping tiles of local memory.
//
//@ kernel thermal_tiles
//@ size tiles = 2, 16, 96, 768
//@ let n = tiles * 12
//@ in float power[n * n] = random(0, 1)
//@ in float heat[n * n] = random(300, 340)
//@ out float next[n * n]
//@ scalar int n = n
//@ global tiles * 16, tiles * 16
//@ local 16, 16
//@ tolerance next rel=1e-5

kernel void thermal_tiles(global const float* power, global const float* heat, global float* next, int n) {
  local float tile[16][16];
  int lx = get_local_id(0), ly = get_local_id(1);
  int x = get_group_id(0) * 12 - 2 + lx, y = get_group_id(1) * 12 - 2 + ly;
  int cell = clamp(y, 0, n - 1) * n + clamp(x, 0, n - 1);
  float own = heat[cell];
  bool inside = true;
  for (int step = 1; step <= 2; step++) {
    tile[ly][lx] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    inside = lx >= step && ly >= step && lx < 16 - step && ly < 16 - step;
    if (inside)
      own += 0.1f * (power[cell] + tile[ly - 1][lx] + tile[ly + 1][lx] + tile[ly][lx - 1] + tile[ly][lx + 1] - 4 * own);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (inside) next[cell] = own;
}
