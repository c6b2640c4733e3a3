// The math builtins with more arguments or more results, and a sine far from zero.
//
//@ each T TOLERANCE = float 1e-5; double 1e-13
//@ each F CALL = atan2 atan2(a-5,b); atan2pi atan2pi(a-5,b); copysign copysign(a,b); fdim fdim(a,b); fma fma(a,b,a);
//@   fmax fmax(a,b); fmin fmin(a,b); fmod fmod(a,b); hypot hypot(a,b); mad mad(a,b,a); maxmag maxmag(a,b);
//@   minmag minmag(a,b); nextafter nextafter(a,b); pow pow(a,b); powr powr(a,b); remainder remainder(a,b);
//@   pown pown(a,k); rootn rootn(a,k|1); ldexp ldexp(a,k); ilogb ilogb(a); fract (r=fract(a,&s),r+s);
//@   frexp (r=frexp(a,&k),r+k); modf (r=modf(a,&s),r+s); sincos (r=sincos(a,&s),r+s); divide a/b;
//@   remquo (r=remquo(a,b,&k),r+k%8); lgamma_r (r=lgamma_r(a,&k),r+k); far_sin sin(a*1048576)
//@ kernel apply
//@ size n = 2^10, 2^15, 2^20, 2^26
//@ in $T x[n] = random(0.1, 10)
//@ in $T y[n] = random(-5, 5)
//@ out $T z[n]
//@ global n
//@ tolerance z rel=$TOLERANCE abs=$TOLERANCE

kernel void apply(global const $T* x, global const $T* y, global $T* z) {
  $T a = x[get_global_id(0)], b = y[get_global_id(0)], r, s;
  int k = b;
  z[get_global_id(0)] = $CALL;
}
