// Per-group sums: a grid-stride loop, then a tree in local memory.
//
//@ kernel reduce_sum
//@ size n = 2^13 - 5, 2^20 - 5, 2^24 - 5, 2^29 - 5
//@ let groups = roundup(n, 1024) / 1024
//@ in float values[n] = random(0, 1)
//@ out float sums[groups]
//@ scratch float partial[256]
//@ scalar uint n = n
//@ global groups * 256
//@ local 256
//@ tolerance sums rel=2e-6

__kernel void reduce_sum(__global const float* values, __global float* sums, __local float* partial, uint n) {
  uint lid = get_local_id(0);
  float sum = 0.0f;
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) sum += values[i];
  partial[lid] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint stride = get_local_size(0) / 2; stride > 0; stride >>= 1) {
    if (lid < stride) partial[lid] += partial[lid + stride];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (lid == 0) sums[get_group_id(0)] = partial[0];
}
