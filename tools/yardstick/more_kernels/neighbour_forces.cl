// Lennard-Jones forces from a neighbour list: gathered float4 positions and a cut-off.
//
//@ kernel neighbour_forces
//@ size n = 128, 2^13, 2^17, 3 * 2^22
//@ let neighbours = 48
//@ in float4 positions[n] = random(0, 4)
//@ in int lists[neighbours * n] = (i % n + 1 + floor(random(0, 100))) % n
//@ out float4 forces[n]
//@ scalar int neighbours = neighbours
//@ scalar float cutoff2 = 9
//@ global n
//@ local 128
//@ tolerance forces abs=1e-3 rel=1e-3 outliers=1e-3

__kernel void neighbour_forces(__global const float4* positions, __global const int* lists, __global float4* forces,
                               int neighbours, float cutoff2) {
  uint id = get_global_id(0), count = get_global_size(0);
  float4 own = positions[id], force = 0.0f;
  for (int k = 0; k < neighbours; k++) {
    float3 apart = own.xyz - positions[lists[k * count + id]].xyz;
    float squared = dot(apart, apart);
    if (squared < cutoff2) {
      float inverse2 = 1.0f / (squared + 0.5f), inverse6 = inverse2 * inverse2 * inverse2;
      force.xyz += apart * (inverse2 * inverse6 * (12.0f * inverse6 - 6.0f));
    }
  }
  forces[id] = force;
}
