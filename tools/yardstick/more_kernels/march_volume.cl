// Rays through a volume of bytes, with trilinear sampling, until they are nearly opaque.
//
//@ kernel march_volume
//@ size n = 16, 64, 256, 2048
//@ in uchar volume[64^3] = random(0, 12)
//@ out float shade[n * n]
//@ global n, n
//@ local 8, 8
//@ tolerance shade abs=0.02

float row(global const uchar* at, float part) { return mix((float)at[0], (float)at[1], part); }

kernel void march_volume(global const uchar* volume, global float* shade) {
  float2 pixel = (float2)(get_global_id(0), get_global_id(1)) / get_global_size(0);
  float3 at = (float3)(8 + 47 * pixel, 0), step = normalize((float3)(pixel - 0.5f, 2));
  float light = 0, clear = 1;
  while (all(at >= 0) && all(at < 63) && clear > 0.3f) {
    int3 cell = convert_int3(at);
    float3 part = at - convert_float3(cell);
    global const uchar* v = volume + (cell.z * 64 + cell.y) * 64 + cell.x;
    float near = mix(row(v, part.x), row(v + 64, part.x), part.y);
    float far = mix(row(v + 4096, part.x), row(v + 4160, part.x), part.y);
    float density = mix(near, far, part.z) / 255;
    light += clear * density * at.z / 63;
    clear *= 1 - density;
    at += step;
  }
  shade[get_global_id(1) * get_global_size(0) + get_global_id(0)] = light;
}
