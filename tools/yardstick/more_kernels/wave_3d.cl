// A step of the 3D wave equation in double precision, with a radius-2 stencil and small groups.
//
//@ kernel wave_3d
//@ requires cl_khr_fp64
//@ size n = 16, 64, 160, 480
//@ in double now[n * n * n] = random(-1, 1)
//@ inout double other[n * n * n] = random(-1, 1)
//@ scalar uint n = n
//@ global n, n, n
//@ local 8, 4, 4
//@ tolerance other abs=1e-12

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void wave_3d(__global const double* now, __global double* other, uint n) {
  size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
  if (x < 2 || y < 2 || z < 2 || x >= n - 2 || y >= n - 2 || z >= n - 2) return;
  size_t at = (z * n + y) * n + x, plane = (size_t)n * n;
  double curvature = -7.5 * now[at];
  for (uint r = 1; r <= 2; r++)
    curvature += (r == 1 ? 4.0 / 3 : -1.0 / 12) * (now[at - r] + now[at + r] + now[at - r * n] + now[at + r * n] +
                                                   now[at - r * plane] + now[at + r * plane]);
  other[at] = 2.0 * now[at] - other[at] + 0.1 * curvature;
}
