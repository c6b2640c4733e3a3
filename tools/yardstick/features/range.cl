// Ranges of awkward shapes, whose groups the driver chooses.
//
//@ each NAME X Y Z = prime 10007 1 1; narrow 3 512 8; cube 21 23 19; deep 1 2 4096
//@ kernel fade
//@ size layers = 1, 4, 128, 4096
//@ let n = $X * $Y * $Z * layers
//@ in float x[n] = random(0, 1)
//@ out float y[n]
//@ global $X, $Y, $Z * layers
//@ tolerance y rel=1e-5

kernel void fade(global const float* x, global float* y) {
  int i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
  y[i] = x[i] * x[i] + get_global_id(1);
}
