// Edge strength of an 8-bit picture, with the border left black.
//
//@ kernel sobel
//@ size width = 64, 1000, 3840, 24000
//@ size height = 32, 600, 2160, 16000
//@ in uchar picture[width * height] = random(0, 256)
//@ out uchar edges[width * height]
//@ scalar int width = width
//@ scalar int height = height
//@ global roundup(width, 16), roundup(height, 16)
//@ local 16, 16
//@ tolerance edges abs=1

__kernel void sobel(__global const uchar* picture, __global uchar* edges, int width, int height) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  int across = 0, down = 0;
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    for (int k = -1; k <= 1; k++) {
      int weight = k == 0 ? 2 : 1;
      across += weight * (picture[(y + k) * width + x + 1] - picture[(y + k) * width + x - 1]);
      down += weight * (picture[(y + 1) * width + x + k] - picture[(y - 1) * width + x + k]);
    }
  }
  edges[y * width + x] = convert_uchar_sat(hypot((float)across, (float)down) / 4.0f);
}
