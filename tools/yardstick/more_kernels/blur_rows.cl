// The horizontal pass of a Gaussian blur on RGBA floats, through a local row with a halo.
//
//@ kernel blur_rows
//@ size side = 128, 384, 1536, 12288
//@ in float4 picture[side * side] = random(0, 1)
//@ in float weights[13] = random(0, 0.15)
//@ out float4 blurred[side * side]
//@ scratch float4 row[128 + 12]
//@ scalar int radius = 6
//@ global side, side
//@ local 128, 1
//@ tolerance blurred abs=1e-5

kernel void blur_rows(global const float4* picture, constant float* weights, global float4* blurred, local float4* row,
                      int radius) {
  int width = get_global_size(0), x = get_global_id(0), lx = get_local_id(0), start = get_global_id(1) * width;
  for (int i = lx; i < get_local_size(0) + 2 * radius; i += get_local_size(0))
    row[i] = picture[start + clamp(x - lx + i - radius, 0, width - 1)];
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 sum = 0;
  for (int k = 0; k <= 2 * radius; k++) sum += weights[k] * row[lx + k];
  blurred[start + x] = sum;
}
