// The eight nearest points to each query, kept sorted in a private array.
//
//@ kernel nearest_points
//@ size n = 64, 1024, 8192, 2^19
//@ in float4 queries[n] = floor(random(0, 1000))
//@ in float4 points[1024] = floor(random(0, 1000))
//@ out int nearest[n * 8]
//@ scalar int count = 1024
//@ global n

kernel void nearest_points(global const float4* queries, global const float4* points, global int* nearest, int count) {
  int id = get_global_id(0), index[8];
  float distances[8];
  for (int k = 0; k < 8; k++) distances[k] = INFINITY, index[k] = -1;
  for (int p = 0; p < count; p++) {
    float4 offset = queries[id] - points[p];
    float squared = dot(offset, offset);
    if (squared >= distances[7]) continue;
    int k = 7;
    for (; k > 0 && distances[k - 1] > squared; k--) distances[k] = distances[k - 1], index[k] = index[k - 1];
    distances[k] = squared, index[k] = p;
  }
  for (int k = 0; k < 8; k++) nearest[id * 8 + k] = index[k];
}
