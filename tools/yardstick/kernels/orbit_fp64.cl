// Leapfrog integration of orbits around a point mass, in double precision with sqrt and division.
//
//@ kernel integrate_orbits
//@ requires cl_khr_fp64
//@ size n = 256, 2^13, 2^17, 2^23
//@ inout double2 position[n] = random(1, 2)
//@ inout double2 velocity[n] = random(-0.4, 0.4)
//@ scalar double dt = 0.01
//@ scalar int steps = 64
//@ global n
//@ local 64
//@ tolerance position abs=1e-12
//@ tolerance velocity abs=1e-12

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void integrate_orbits(__global double2* position, __global double2* velocity, double dt, int steps) {
  size_t id = get_global_id(0);
  double2 p = position[id], v = velocity[id];
  for (int s = 0; s < steps; s++) {
    p += 0.5 * dt * v;
    double r2 = p.x * p.x + p.y * p.y;
    v -= p * (dt / (r2 * sqrt(r2)));
    p += 0.5 * dt * v;
  }
  position[id] = p;
  velocity[id] = v;
}
