// Sorts each group's 1,024 keys by four bits, with a one-bit split and a scan for each.
//
//@ kernel radix_split
//@ size groups = 2, 64, 1024, 2^16
//@ in uint4 keys[groups * 256] = random(0, 2^32)
//@ out uint4 sorted[groups * 256]
//@ scalar uint firstBit = 8
//@ global groups * 256
//@ local 256

kernel void radix_split(global const uint4* keys, global uint4* sorted, uint firstBit) {
  local uint sums[512], moved[1024];
  uint t = get_local_id(0);
  uint4 key = keys[get_global_id(0)];
  for (uint bit = firstBit; bit < firstBit + 4; bit++) {
    uint4 zero = (~key >> bit) & 1;
    uint own = zero.x + zero.y + zero.z + zero.w;
    sums[t] = 0;
    sums[256 + t] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint reach = 1; reach < 256; reach *= 2) {
      uint before = sums[256 + t - reach];
      barrier(CLK_LOCAL_MEM_FENCE);
      sums[256 + t] += before;
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    uint4 zerosBefore = sums[256 + t] - own + (uint4)(0, zero.x, zero.x + zero.y, own - zero.w);
    uint4 rank = select(sums[511] + 4 * t + (uint4)(0, 1, 2, 3) - zerosBefore, zerosBefore, zero != 0);
    moved[rank.x] = key.x, moved[rank.y] = key.y, moved[rank.z] = key.z, moved[rank.w] = key.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    key = vload4(t, moved);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  sorted[get_global_id(0)] = key;
}
