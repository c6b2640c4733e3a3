// Block matching: each item sums the absolute differences of an 8 x 8 block at one displacement.
//
//@ kernel motion_search
//@ size blocks = 2, 8, 40, 256
//@ let stride = blocks * 8 + 16
//@ in uchar current[stride * stride] = random(0, 256)
//@ in uchar previous[stride * stride] = random(0, 256)
//@ out uint best[blocks * blocks]
//@ scalar int stride = stride
//@ global blocks * 16, blocks * 16
//@ local 16, 16

kernel void motion_search(global const uchar* current, global const uchar* previous, global uint* best, int stride) {
  local uint least;
  int dx = get_local_id(0), dy = get_local_id(1), left = get_group_id(0) * 8, top = get_group_id(1) * 8;
  if (dx == 0 && dy == 0) least = UINT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  uint cost = 0;
  for (int y = 0; y < 8; y++)
    for (int x = 0; x < 8; x++)
      cost +=
          abs_diff(current[(top + 8 + y) * stride + left + 8 + x], previous[(top + dy + y) * stride + left + dx + x]);
  atomic_min(&least, cost << 8 | dy << 4 | dx);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (dx == 0 && dy == 0) best[get_group_id(1) * get_num_groups(0) + get_group_id(0)] = least;
}
