// All-pairs gravity on float4 bodies (position and mass), staged through local memory.
//
//@ kernel accelerate
//@ size n = 128, 1536, 4096, 2^16
//@ in float4 bodies[n] = random(0.1, 1)
//@ out float4 acceleration[n]
//@ scratch float4 tile[64]
//@ scalar int n = n
//@ scalar float softening = 0.01
//@ global n
//@ local 64
//@ tolerance acceleration abs=1e-5 rel=1e-4

__kernel void accelerate(__global const float4* bodies, __global float4* acceleration, __local float4* tile, int n,
                         float softening) {
  int lid = get_local_id(0), group_size = get_local_size(0);
  float4 self = bodies[get_global_id(0)];
  float4 sum = (float4)(0.0f);
  for (int base = 0; base < n; base += group_size) {
    tile[lid] = bodies[base + lid];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int j = 0; j < group_size; j++) {
      float4 other = tile[j];
      float4 d = (float4)(other.xyz - self.xyz, 0.0f);
      float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
      sum += d * (other.w * inverse * inverse * inverse);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  acceleration[get_global_id(0)] = sum / (float)n;
}
