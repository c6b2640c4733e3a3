// A library of kernels, of which one runs.
//
//@ kernel filter_0
//@ size kernels = 10, 100
//@ in float samples[1024 + 128] = random(-1, 1)
//@ out float results[1024]
//@ scalar int taps = 9
//@ global 1024
//@ local 64
//@ tolerance results abs=1e-4

// clang-format off
//@ repeat K kernels
kernel void filter_$K(global const float* samples, global float* results, int taps) {
  int i = get_global_id(0);
  float sum = 0, weights = 0;
  for (int tap = 0; tap < taps; ++tap) {
    float step = samples[i + tap + $K] - samples[i], weight = exp(-step * step * ($K + 1));
    sum += weight * samples[i + tap];
    weights += weight;
  }
  results[i] = sum / weights;
}
//@ end
