// Colour from a sensor's Bayer mosaic, with a case for each of the four kinds of pixel.
//
//@ kernel demosaic
//@ size n = 32, 256, 2048, 8192
//@ in ushort raw[n * n] = random(0, 4096)
//@ inout uchar rgb[3 * n * n] = 0
//@ scalar int n = n
//@ global n, n
//@ local 16, 16

kernel void demosaic(global const ushort* raw, global uchar* rgb, int n) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= n - 1 || y >= n - 1) return;
  global const ushort* p = raw + y * n + x;
  int3 colour;
  switch ((y & 1) * 2 + (x & 1)) {
    case 0: colour = (int3)(4 * p[0], p[-1] + p[1] + p[-n] + p[n], p[-n - 1] + p[-n + 1] + p[n - 1] + p[n + 1]); break;
    case 1: colour = (int3)(2 * (p[-1] + p[1]), 4 * p[0], 2 * (p[-n] + p[n])); break;
    case 2: colour = (int3)(2 * (p[-n] + p[n]), 4 * p[0], 2 * (p[-1] + p[1])); break;
    default: colour = (int3)(p[-n - 1] + p[-n + 1] + p[n - 1] + p[n + 1], p[-1] + p[1] + p[-n] + p[n], 4 * p[0]);
  }
  vstore3(convert_uchar3_sat(colour >> 6), y * n + x, rgb);
}
