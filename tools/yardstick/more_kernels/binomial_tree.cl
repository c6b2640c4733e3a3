// Four European options a group, by folding a binomial tree in local memory.
//
//@ kernel binomial_tree
//@ size groups = 1, 16, 256, 2^15
//@ in float4 prices[groups] = random(20, 40)
//@ out float4 values[groups]
//@ scalar int steps = 254
//@ scratch float4 level[256]
//@ scratch float4 next[256]
//@ global groups * 255
//@ local 255
//@ tolerance values abs=1e-3 rel=1e-3

kernel void binomial_tree(global const float4* prices, global float4* values, int steps, local float4* level,
                          local float4* next) {
  int t = get_local_id(0);
  const float move = 0.3f * sqrt(1.0f / steps), up = 0.4975f, down = 0.5024f;
  level[t] = fmax(prices[get_group_id(0)] * exp(move * (2 * t - steps)) - 30, 0);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int j = steps; j > 0; j -= 2) {
    if (t < j) next[t] = up * level[t + 1] + down * level[t];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (t < j - 1) level[t] = up * next[t + 1] + down * next[t];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) values[get_group_id(0)] = level[0];
}
