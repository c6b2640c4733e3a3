// Work-efficient exclusive prefix sum of each 512-element block: an up-sweep and a down-sweep.
//
//@ kernel scan_blocks
//@ size n = 2^12, 2^19, 2^22, 2^27
//@ in uint values[n] = random(0, 1000)
//@ out uint prefix[n]
//@ out uint totals[n / 512]
//@ global n / 2
//@ local 256

#define GROUP 256
#define BLOCK (2 * GROUP)

__kernel void scan_blocks(__global const uint* values, __global uint* prefix, __global uint* totals) {
  __local uint tree[BLOCK];
  uint lid = get_local_id(0), base = get_group_id(0) * BLOCK;
  tree[lid] = values[base + lid];
  tree[lid + GROUP] = values[base + lid + GROUP];

  for (uint span = 1; span < BLOCK; span <<= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint right = (lid + 1) * 2 * span - 1;
    if (right < BLOCK) tree[right] += tree[right - span];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (lid == 0) {
    totals[get_group_id(0)] = tree[BLOCK - 1];
    tree[BLOCK - 1] = 0;
  }
  for (uint span = GROUP; span > 0; span >>= 1) {
    barrier(CLK_LOCAL_MEM_FENCE);
    uint right = (lid + 1) * 2 * span - 1;
    if (right < BLOCK) {
      uint left_sum = tree[right - span];
      tree[right - span] = tree[right];
      tree[right] += left_sum;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  prefix[base + lid] = tree[lid];
  prefix[base + lid + GROUP] = tree[lid + GROUP];
}
