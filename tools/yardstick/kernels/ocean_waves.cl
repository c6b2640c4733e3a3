// Height and slope of a sum of sharp-crested waves: sin, cos and pow in the inner loop.
//
//@ kernel ocean_waves
//@ size n = 32, 64, 224, 6144
//@ let count = 8
//@ in float4 waves[count] = random(0.2, 2)
//@ out float2 surface[n * n]
//@ scalar int count = count
//@ scalar float spacing = 10 / n
//@ scalar float time = 1.5
//@ global n, n
//@ tolerance surface abs=2e-4

// A wave is (wavenumber in x, wavenumber in y, angular speed, extra sharpness).
__kernel void ocean_waves(__constant float4* waves, __global float2* surface, int count, float spacing, float time) {
  int x = get_global_id(0), y = get_global_id(1);
  float height = 0.0f, slope = 0.0f;
  for (int k = 0; k < count; k++) {
    float4 wave = waves[k];
    float phase = (wave.x * x + wave.y * y) * spacing - wave.z * time;
    float base = 0.55f + 0.45f * sin(phase);
    float crest = pow(base, wave.w);
    height += crest * base;
    slope += 0.45f * (wave.w + 1.0f) * wave.x * crest * cos(phase);
  }
  surface[y * get_global_size(0) + x] = (float2)(height, slope);
}
