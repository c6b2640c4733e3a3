// Arithmetic in float on data kept as half.
//
//@ each NAME W LOAD STORE = scalar 1 vload_half vstore_half; scalar_rtz 1 vload_half vstore_half_rtz;
//@   vector4 4 vload_half4 vstore_half4; vector8_rtp 8 vload_half8 vstore_half8_rtp
//@ kernel scale
//@ size n = 2^8, 2^14, 2^20, 2^25
//@ in ushort x[n * $W] = random(8000, 20000)
//@ out ushort y[n * $W]
//@ global n

kernel void scale(global const half* x, global half* y) {
  $STORE($LOAD(get_global_id(0), x) * 1.37f, get_global_id(0), y);
}
