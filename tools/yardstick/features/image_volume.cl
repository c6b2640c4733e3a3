// Rays through a volume that repeats.
//
//@ each FILTER = NEAREST; LINEAR
//@ kernel march
//@ size side = 16, 32, 256, 4096
//@ in float volume[64^3] = random(0, 1)
//@ image R FLOAT 64, 64, 64
//@ out float seen[side * side]
//@ global side, side
//@ tolerance seen abs=0.05

constant sampler_t sampler = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_$FILTER;

kernel void march(read_only image3d_t volume, global float* seen) {
  float4 place = (float4)(get_global_id(0), get_global_id(1), 0, 0) / 128 + 0x1p-10f;
  float sum = 0;
  for (int step = 0; step < 16; step++, place += (float4)(1, 2, 9, 0) / 128)
    sum += read_imagef(volume, sampler, place).x;
  seen[get_global_id(1) * get_global_size(0) + get_global_id(0)] = sum;
}
