// The row pass of a separable filter on RGBA pixels: uchar4 conversions and constant weights.
//
//@ kernel convolve_rows
//@ size width = 64, 640, 2560, 16384
//@ size height = 32, 360, 1440, 12000
//@ let radius = 4
//@ in uchar4 image[width * height] = random(0, 256)
//@ out uchar4 filtered[width * height]
//@ in float weights[2 * radius + 1] = random(0, 2) / (2 * radius + 1)
//@ scalar int width = width
//@ scalar int radius = radius
//@ global width, height
//@ tolerance filtered abs=1

__kernel void convolve_rows(__global const uchar4* image, __global uchar4* filtered, __constant float* weights,
                            int width, int radius) {
  int x = get_global_id(0), row = get_global_id(1) * width;
  float4 sum = (float4)(0.0f);
  for (int k = -radius; k <= radius; k++)
    sum += weights[k + radius] * convert_float4(image[row + clamp(x + k, 0, width - 1)]);
  filtered[row + x] = convert_uchar4_sat_rte(sum);
}
