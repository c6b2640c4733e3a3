// Finds the first polygon that holds each point, by its bounding box and then by counting crossings.
//
//@ kernel point_in_polygon
//@ size n = 128, 2^12, 2^16, 2^22
//@ in float2 points[n] = random(0, 100)
//@ in float2 origins[64] = random(0, 80)
//@ in float2 vertices[64 * 12] = random(0, 20)
//@ out int found[n]
//@ scalar int polygons = 64
//@ scalar int sides = 12
//@ global n
//@ tolerance found outliers=1e-4

kernel void point_in_polygon(global const float2* points, global const float2* origins, global const float2* vertices,
                             global int* found, int polygons, int sides) {
  int result = -1;
  for (int polygon = 0; polygon < polygons && result < 0; polygon++) {
    float2 p = points[get_global_id(0)] - origins[polygon];
    if (any(p < 0) || any(p > 20)) continue;
    bool inside = false;
    for (int i = 0, j = sides - 1; i < sides; j = i++) {
      float2 a = vertices[polygon * sides + i], b = vertices[polygon * sides + j];
      if (a.y > p.y != b.y > p.y && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x) inside = !inside;
    }
    if (inside) result = polygon;
  }
  found[get_global_id(0)] = result;
}
