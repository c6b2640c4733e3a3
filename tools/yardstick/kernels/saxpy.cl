// y = a * x + y: pure streaming, with the work-group size left to the driver.
//
//@ kernel saxpy
//@ size n = 2^14, 2^21, 2^25, 2^28
//@ scalar float a = 2.5
//@ in float x[n] = random(-1, 1)
//@ inout float y[n] = random(-1, 1)
//@ scalar int n = n
//@ global n
//@ tolerance y abs=1e-6

__kernel void saxpy(float a, __global const float* x, __global float* y, int n) {
  int i = get_global_id(0);
  if (i < n) y[i] = a * x[i] + y[i];
}
