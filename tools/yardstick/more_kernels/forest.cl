// Inference in a forest of decision trees of depth 8.
//
//@ kernel forest
//@ size n = 128, 2^11, 2^15, 2^22
//@ in float samples[n * 16] = random(0, 1)
//@ in int features[32 * 256] = random(0, 16)
//@ in float values[32 * 512] = random(0, 1)
//@ out float predictions[n]
//@ scalar int trees = 32
//@ global n
//@ local 128
//@ tolerance predictions rel=1e-5

kernel void forest(global const float* samples, global const int* features, global const float* values,
                   global float* predictions, int trees) {
  global const float* sample = samples + 16 * get_global_id(0);
  float sum = 0;
  for (int tree = 0; tree < trees; tree++) {
    int node = 1;
    while (node < 256) node = 2 * node + (sample[features[tree * 256 + node]] > values[tree * 512 + node]);
    sum += values[tree * 512 + node];
  }
  predictions[get_global_id(0)] = sum / trees;
}
