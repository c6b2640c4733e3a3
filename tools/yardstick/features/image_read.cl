// A picture is enlarged and turned a little, from each family of formats and with each filter.
//
//@ each NAME T HIGH N ORDER CHANNEL = rgba8 uchar 256 4 RGBA UNORM_INT8; bgra8 uchar 256 4 BGRA UNORM_INT8;
//@   r8 uchar 256 1 R UNORM_INT8; rgba16 ushort 65536 4 RGBA UNORM_INT16; rgba_half ushort 15360 4 RGBA HALF_FLOAT;
//@   r_float float 1 1 R FLOAT; rgba_float float 1 4 RGBA FLOAT
//@ each FILTER = NEAREST; LINEAR
//@ kernel warp
//@ size side = 32, 128, 768, 8192
//@ in $T picture[side * side * $N] = random(0, $HIGH)
//@ image $ORDER $CHANNEL side, side
//@ out float4 warped[side * side]
//@ global side, side
//@ tolerance warped abs=0.01

constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_$FILTER;

kernel void warp(read_only image2d_t picture, global float4* warped) {
  int x = get_global_id(0), y = get_global_id(1);
  float2 place = (float2)(0.75f * x + 0.125f * y, 0.75f * y - 0.125f * x) + 8.0625f;
  warped[y * get_global_size(0) + x] = read_imagef(picture, sampler, place);
}
