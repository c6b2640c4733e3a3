// A 256-bin histogram: local atomics in each group, merged with global atomics.
//
//@ kernel histogram
//@ size n = 2^14, 2^20, 2^24, 2^30
//@ in uchar samples[n] = random(0, 128) + random(0, 128)
//@ inout uint bins[256] = 0
//@ scalar uint n = n
//@ global n / 32
//@ local 256

__kernel void histogram(__global const uchar* samples, __global uint* bins, uint n) {
  __local uint counts[256];
  uint lid = get_local_id(0);
  counts[lid] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[samples[i]]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (counts[lid] != 0) atomic_add(&bins[lid], counts[lid]);
}
