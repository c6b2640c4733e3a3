// One level of a breadth-first search: few items have work, and those scatter it with atomics.
//
//@ kernel frontier_step
//@ size n = 512, 2^17, 2^21, 2^26
//@ in int first_edge[n + 1] = 6 * i + random(0, 6)
//@ in int targets[6 * n + 6] = floor(i / 6 + random(0, 20000)) % n
//@ in uchar active[n] = random(0, 1.25)
//@ inout int reached_from[n] = n
//@ scalar int n = n
//@ global n
//@ local 256

__kernel void frontier_step(__global const int* first_edge, __global const int* targets, __global const uchar* active,
                            __global int* reached_from, int n) {
  int node = get_global_id(0);
  if (node >= n || !active[node]) return;
  for (int edge = first_edge[node]; edge < first_edge[node + 1]; edge++) atomic_min(&reached_from[targets[edge]], node);
}
