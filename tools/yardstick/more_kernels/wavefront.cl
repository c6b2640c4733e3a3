// Global alignment scores in tiles of 16 x 16, one anti-diagonal at a time.
//
//@ kernel wavefront
//@ size tiles = 8, 512, 2^14, 2^20
//@ in int similarity[tiles * 256] = random(-4, 6)
//@ out int scores[tiles * 256]
//@ scalar int penalty = 3
//@ global tiles * 16
//@ local 16

kernel void wavefront(global const int* similarity, global int* scores, int penalty) {
  local int table[17][17], gain[16][16];
  int t = get_local_id(0), base = get_group_id(0) * 256;
  for (int row = 0; row < 16; row++) gain[row][t] = similarity[base + row * 16 + t];
  if (t == 0) table[0][0] = 0;
  table[0][t + 1] = table[t + 1][0] = -(t + 1) * penalty;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int diagonal = 0; diagonal < 31; diagonal++) {
    int x = t + 1, y = diagonal - t + 1;
    if (y >= 1 && y <= 16)
      table[y][x] = max(table[y - 1][x - 1] + gain[y - 1][x - 1], max(table[y][x - 1], table[y - 1][x]) - penalty);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int row = 0; row < 16; row++) scores[base + row * 16 + t] = table[row + 1][t + 1];
}
