// One round of the Floyd-Warshall algorithm, in place.
//
//@ kernel shortest_paths
//@ size n = 64, 512, 2048, 16384
//@ inout uint distances[n * n] = random(1, 200)
//@ inout uint via[n * n] = 0
//@ scalar uint pivot = 37
//@ global n, n
//@ local 16, 16

kernel void shortest_paths(global uint* distances, global uint* via, uint pivot) {
  uint to = get_global_id(0), from = get_global_id(1), n = get_global_size(0);
  uint detour = distances[from * n + pivot] + distances[pivot * n + to];
  if (detour < distances[from * n + to]) {
    distances[from * n + to] = detour;
    via[from * n + to] = pivot;
  }
}
