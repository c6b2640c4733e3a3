// Each math builtin of one argument, over the range that applications use.
//
//@ each T TOLERANCE = float 1e-5; double 1e-13
//@ each F LOW HIGH = acos -1 1; acosh 1 50; acospi -1 1; asin -1 1; asinh -50 50; asinpi -1 1; atan -20 20;
//@   atanh -0.99 0.99; atanpi -20 20; cbrt -100 100; ceil -100 100; cos -20 20; cosh -10 10; cospi -10 10; erf -3 3;
//@   erfc -3 3; exp -20 20; exp2 -20 20; exp10 -10 10; expm1 -3 3; fabs -1 1; floor -100 100; lgamma 0.1 30;
//@   log 0.01 100; log2 0.01 100; log10 0.01 100; log1p -0.9 10; logb 0.01 100; rint -100 100; round -100 100;
//@   rsqrt 0.01 100; sin -20 20; sinh -10 10; sinpi -10 10; sqrt 0 100; tan -20 20; tanh -5 5; tanpi -0.49 0.49;
//@   tgamma 0.1 20; trunc -100 100
//@ kernel apply
//@ size n = 2^10, 2^15, 2^20, 2^26
//@ in $T x[n] = random($LOW, $HIGH)
//@ out $T y[n]
//@ global n
//@ tolerance y rel=$TOLERANCE abs=$TOLERANCE

kernel void apply(global const $T* x, global $T* y) { y[get_global_id(0)] = $F(x[get_global_id(0)]); }
