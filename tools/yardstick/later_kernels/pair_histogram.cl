// Counts pairs of stars by the angle between them, with a search among the bins' edges.
//
//@ kernel pair_histogram
//@ size n = 64, 512, 2048, 2^15
//@ in float4 stars[n] = floor(random(-64, 64))
//@ in float edges[32] = 900 * (i - 16)
//@ inout uint counts[32] = 0
//@ scalar int n = n
//@ global n
//@ local 64

kernel void pair_histogram(global const float4* stars, constant float* edges, global uint* counts, int n) {
  local uint own[32];
  int id = get_global_id(0), t = get_local_id(0);
  if (t < 32) own[t] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int other = id + 1; other < n; other++) {
    float product = dot(stars[id].xyz, stars[other].xyz);
    int low = 0, high = 32;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (product >= edges[middle])
        low = middle;
      else
        high = middle;
    }
    atomic_inc(&own[low]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  if (t < 32) atomic_add(&counts[t], own[t]);
}
