// Each pixel plus its neighbour, from image to image.
//
//@ each NAME T CHANNEL KIND HIGH SLACK = rgba8 uchar UNORM_INT8 f 128 1; rgba_uchar uchar UNSIGNED_INT8 ui 128 0;
//@   rgba_short short SIGNED_INT16 i 1e4 0; rgba_int int SIGNED_INT32 i 1e6 0; rgba_half ushort HALF_FLOAT f 15360 1;
//@   rgba_float float FLOAT f 1 0
//@ kernel add_neighbour
//@ size side = 32, 128, 768, 8192
//@ in $T picture[side * side * 4] = random(0, $HIGH)
//@ image RGBA $CHANNEL side, side
//@ out $T sums[side * side * 4]
//@ image RGBA $CHANNEL side, side
//@ global side, side
//@ tolerance sums abs=$SLACK

constant sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;

kernel void add_neighbour(read_only image2d_t picture, write_only image2d_t sums) {
  int2 p = (int2)(get_global_id(0), get_global_id(1));
  write_image$KIND(sums, p, read_image$KIND(picture, sampler, p) + read_image$KIND(picture, sampler, p + 1));
}
