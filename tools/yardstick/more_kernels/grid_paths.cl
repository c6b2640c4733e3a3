// The cheapest way down a grid, eight rows in one launch, with groups that overlap by as much.
//
//@ kernel grid_paths
//@ size groups = 4, 256, 4096, 2^18
//@ let width = groups * 240
//@ in int costs[9 * width] = random(0, 10)
//@ out int totals[width]
//@ scalar int width = width
//@ scalar int steps = 8
//@ global groups * 256
//@ local 256

kernel void grid_paths(global const int* costs, global int* totals, int width, int steps) {
  local int previous[256];
  int lx = get_local_id(0), x = get_group_id(0) * (256 - 2 * steps) - steps + lx;
  bool inside = x >= 0 && x < width;
  int total = inside ? costs[x] : INT_MAX / 2;
  for (int step = 1; step <= steps; step++) {
    previous[lx] = total;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (inside && lx >= step && lx < 256 - step)
      total = min(min(previous[lx - 1], total), previous[lx + 1]) + costs[step * width + x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lx >= steps && lx < 256 - steps) totals[x] = total;
}
