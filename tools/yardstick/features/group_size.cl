// Tiny and odd groups, with and without a barrier.
//
//@ each SIZE = 1; 3; 7; 20; 100
//@ each NAME SHARES = apart 0; sharing 1
//@ kernel curve
//@ size about = 1000, 2^15, 2^20, 2^26
//@ let n = roundup(about, $SIZE)
//@ in float x[n] = random(0, 1)
//@ out float y[n]
//@ global n
//@ local $SIZE
//@ tolerance y abs=1e-5

kernel void curve(global const float* x, global float* y) {
  float v = x[get_global_id(0)];
  v = sqrt(v) * (3 - 2 * v) + v * v;
#if $SHARES
  local float row[$SIZE];
  row[get_local_id(0)] = v;
  barrier(CLK_LOCAL_MEM_FENCE);
  v += row[$SIZE - 1 - get_local_id(0)];
#endif
  y[get_global_id(0)] = v;
}
