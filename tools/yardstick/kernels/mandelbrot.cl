// Escape times of the Mandelbrot set: a divergent loop. Points near the boundary are chaotic, so a
// few may differ with rounding.
//
//@ kernel mandelbrot
//@ size n = 32, 192, 640, 8192
//@ out int iterations[n * n]
//@ scalar float step = 2.5 / n
//@ scalar int limit = 256
//@ global n, n
//@ local 16, 16
//@ tolerance iterations outliers=0.005

__kernel void mandelbrot(__global int* iterations, float step, int limit) {
  int x = get_global_id(0), y = get_global_id(1);
  float cr = -2.0f + x * step, ci = -1.25f + y * step;
  float zr = 0.0f, zi = 0.0f;
  int count = 0;
  while (count < limit && zr * zr + zi * zi <= 4.0f) {
    float real = zr * zr - zi * zi + cr;
    zi = 2.0f * zr * zi + ci;
    zr = real;
    count++;
  }
  iterations[y * get_global_size(0) + x] = count;
}
