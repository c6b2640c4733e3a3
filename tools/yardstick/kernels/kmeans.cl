// The assignment step of k-means, with features stored one dimension after another. Near-ties may
// fall either way with rounding.
//
//@ kernel assign_clusters
//@ size n = 200, 20000, 250000, 12000000
//@ let dimensions = 16
//@ let clusters = 20
//@ in float features[dimensions * n] = random(0, 1)
//@ in float centres[clusters * dimensions] = random(0, 1)
//@ out int membership[n]
//@ scalar int n = n
//@ scalar int dimensions = dimensions
//@ scalar int clusters = clusters
//@ global roundup(n, 256)
//@ local 256
//@ tolerance membership outliers=1e-4

__kernel void assign_clusters(__global const float* features, __global const float* centres, __global int* membership,
                              int n, int dimensions, int clusters) {
  int point = get_global_id(0);
  if (point >= n) return;
  int nearest = 0;
  float least = FLT_MAX;
  for (int c = 0; c < clusters; c++) {
    float squared = 0.0f;
    for (int d = 0; d < dimensions; d++) {
      float delta = features[d * n + point] - centres[c * dimensions + d];
      squared += delta * delta;
    }
    if (squared < least) {
      least = squared;
      nearest = c;
    }
  }
  membership[point] = nearest;
}
