// The median of each 3x3 neighbourhood, by an insertion sort in a private array.
//
//@ kernel median_filter
//@ size n = 32, 400, 1200, 8000
//@ in ushort picture[n * n] = random(0, 2^16)
//@ out ushort filtered[n * n]
//@ scalar int n = n
//@ global n, n
//@ local 8, 8

__kernel void median_filter(__global const ushort* picture, __global ushort* filtered, int n) {
  int x = get_global_id(0), y = get_global_id(1), count = 0;
  ushort sorted[9];
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) {
      ushort value = picture[clamp(y + dy, 0, n - 1) * n + clamp(x + dx, 0, n - 1)];
      int place = count++;
      for (; place > 0 && sorted[place - 1] > value; place--) sorted[place] = sorted[place - 1];
      sorted[place] = value;
    }
  }
  filtered[y * n + x] = sorted[4];
}
