// Vectors at addresses that are only aligned for their elements.
//
//@ each T = uchar; float
//@ each W = 2; 3; 4; 8; 16
//@ kernel blend
//@ size n = 2^8, 2^13, 2^18, 2^24
//@ in $T x[n * $W + 1] = floor(random(0, 100))
//@ out $T y[n * $W]
//@ global n

kernel void blend(global const $T* x, global $T* y) {
  size_t i = get_global_id(0);
  vstore$W(vload$W(i, x) + vload$W(i, x + 1), i, y);
}
