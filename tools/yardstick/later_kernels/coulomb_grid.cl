// The potential of point charges on a plane of grid points, within a cutoff.
//
//@ kernel coulomb_grid
//@ size n = 16, 48, 192, 2048
//@ in float4 atoms[500] = random(0, 20)
//@ inout float potential[n * n] = 0
//@ scalar int count = 500
//@ scalar float spacing = 20 / n
//@ global n, n
//@ local 16, 8
//@ tolerance potential abs=1e-3 rel=1e-3

kernel void coulomb_grid(constant float4* atoms, global float* potential, int count, float spacing) {
  float3 point = (float3)(spacing * get_global_id(0), spacing * get_global_id(1), 10);
  float sum = 0;
  for (int k = 0; k < count; k++) {
    float3 offset = atoms[k].xyz - point;
    float squared = dot(offset, offset);
    if (squared < 100) sum += atoms[k].w * rsqrt(squared) * pown(1 - squared / 100, 2);
  }
  potential[get_global_id(1) * get_global_size(0) + get_global_id(0)] += sum;
}
