// Ray tracing of spheres with shadows and reflections: float3 geometry and early exits. Rays that
// graze a sphere may differ with rounding.
//
//@ kernel trace
//@ size n = 15, 130, 410, 4500
//@ let count = 24
//@ in float4 spheres[count] = random(-4, 4)
//@ out float4 image[n * n]
//@ scalar int count = count
//@ scalar int size = n
//@ global roundup(n, 8), roundup(n, 8)
//@ local 8, 8
//@ tolerance image abs=2e-3 outliers=0.005

#define MISS 1e30f

// A sphere is its centre and a number that scales to its radius.
float hit_distance(float4 sphere, float3 origin, float3 direction) {
  float radius = 0.9f + 0.1f * sphere.w;
  float3 offset = sphere.xyz - origin;
  float along = dot(offset, direction);
  if (along < 0.0f) return MISS;
  float half_chord2 = radius * radius - dot(offset, offset) + along * along;
  if (half_chord2 < 0.0f) return MISS;
  float t = along - sqrt(half_chord2);
  return t > 0.0f ? t : MISS;
}

bool shadowed(__global const float4* spheres, int count, float3 point, float3 light) {
  for (int s = 0; s < count; s++)
    if (hit_distance(spheres[s], point, light) < MISS) return true;
  return false;
}

__kernel void trace(__global const float4* spheres, __global float4* image, int count, int size) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= size || y >= size) return;
  float3 light = normalize((float3)(1.0f, 2.0f, -1.5f));
  float3 origin = (float3)(0.0f, 0.0f, -10.0f);
  float3 direction = normalize((float3)((x + 0.5f) / size - 0.5f, (y + 0.5f) / size - 0.5f, 1.0f));
  float3 colour = (float3)(0.0f);
  float weight = 1.0f;

  for (int bounce = 0; bounce < 3; bounce++) {
    int hit = -1;
    float nearest = MISS;
    for (int s = 0; s < count; s++) {
      float t = hit_distance(spheres[s], origin, direction);
      if (t < nearest) {
        nearest = t;
        hit = s;
      }
    }
    if (hit < 0) {
      colour += weight * mix((float3)(1.0f), (float3)(0.3f, 0.5f, 0.9f), 0.5f + 0.5f * direction.y);
      break;
    }
    float3 centre = spheres[hit].xyz;
    float3 point = origin + nearest * direction;
    float3 normal = normalize(point - centre);
    origin = point + 1e-3f * normal;
    float facing = dot(normal, light);
    if (facing > 0.0f && !shadowed(spheres, count, origin, light)) colour += weight * facing * 0.25f * fabs(centre);
    direction -= 2.0f * dot(direction, normal) * normal;
    weight *= 0.4f;
  }
  image[y * size + x] = (float4)(colour, 1.0f);
}
