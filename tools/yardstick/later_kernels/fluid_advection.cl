// Carries dye along a velocity field, by tracing each cell back and interpolating there.
//
//@ kernel fluid_advection
//@ size n = 32, 256, 1536, 8192
//@ in float2 velocity[n * n] = random(-2, 2)
//@ in float dye[n * n] = random(0, 1)
//@ out float next[n * n]
//@ scalar int n = n
//@ global n, n
//@ local 32, 4
//@ tolerance next abs=2e-3

kernel void fluid_advection(global const float2* velocity, global const float* dye, global float* next, int n) {
  int2 cell = (int2)(get_global_id(0), get_global_id(1));
  float2 source = clamp(convert_float2(cell) - velocity[cell.y * n + cell.x], 0.0f, n - 1.01f);
  int2 corner = convert_int2(source);
  float2 part = source - convert_float2(corner);
  global const float* top = dye + corner.y * n + corner.x;
  next[cell.y * n + cell.x] = mix(mix(top[0], top[1], part.x), mix(top[n], top[n + 1], part.x), part.y);
}
