// Conversions, with saturation and each kind of rounding.
//
//@ each NAME FROM TO MODE LOW HIGH = float_uchar_sat float uchar _sat -50 300; uchar4_float4 uchar4 float4 _rte 0 256;
//@   float4_uchar4_sat_rte float4 uchar4 _sat_rte -50 300; float_int_rtn float int _rtn -1e6 1e6;
//@   int_float_rtz int float _rtz -2e9 2e9; int_short_sat int short _sat -1e5 1e5;
//@   long_float long float _rte -1e15 1e15;
//@   double_float_rtp double float _rtp -1e6 1e6; double_long_sat double long _sat -1e15 1e15;
//@   short8_float8 short8 float8 _rte -3e4 3e4
//@ kernel apply
//@ size n = 2^10, 2^15, 2^20, 2^26
//@ in $FROM x[n] = random($LOW, $HIGH)
//@ out $TO y[n]
//@ global n

kernel void apply(global const $FROM* x, global $TO* y) { y[get_global_id(0)] = convert_$TO$MODE(x[get_global_id(0)]); }
