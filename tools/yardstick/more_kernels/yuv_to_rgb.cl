// NV12 video to packed RGB, in integers.
//
//@ kernel yuv_to_rgb
//@ size width = 64, 640, 3840, 30720
//@ let height = width * 9 / 16
//@ in uchar luma[width * height] = random(16, 236)
//@ in uchar chroma[width * height / 2] = random(16, 241)
//@ out uchar rgb[width * height * 3]
//@ scalar int width = width
//@ global width, height

kernel void yuv_to_rgb(global const uchar* luma, global const uchar* chroma, global uchar* rgb, int width) {
  int x = get_global_id(0), y = get_global_id(1), at = mad24(y, width, x);
  global const uchar* pair = chroma + y / 2 * width + (x & ~1);
  int l = 298 * (luma[at] - 16) + 128, u = pair[0] - 128, v = pair[1] - 128;
  rgb[3 * at] = convert_uchar_sat((l + 409 * v) >> 8);
  rgb[3 * at + 1] = convert_uchar_sat((l - 100 * u - 208 * v) >> 8);
  rgb[3 * at + 2] = convert_uchar_sat((l + 516 * u) >> 8);
}
