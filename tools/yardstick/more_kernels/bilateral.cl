// An edge-preserving blur of 8-bit colour pixels.
//
//@ kernel bilateral
//@ size n = 32, 128, 512, 4096
//@ in uchar4 image[n * n] = random(0, 256)
//@ out uchar4 result[n * n]
//@ scalar int n = n
//@ scalar int radius = 2
//@ global n, n
//@ tolerance result abs=1

kernel void bilateral(global const uchar4* image, global uchar4* result, int n, int radius) {
  int x = get_global_id(0), y = get_global_id(1);
  float4 centre = convert_float4(image[y * n + x]), sum = 0;
  float total = 0;
  for (int dy = -radius; dy <= radius; dy++) {
    for (int dx = -radius; dx <= radius; dx++) {
      float4 other = convert_float4(image[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)]);
      float3 difference = other.xyz - centre.xyz;
      float weight = exp(-(dx * dx + dy * dy) / 8.0f - dot(difference, difference) / 20000.0f);
      sum += weight * other;
      total += weight;
    }
  }
  result[y * n + x] = convert_uchar4_sat_rte(sum / total);
}
