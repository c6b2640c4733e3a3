// The cosine transform of 8x8 blocks, a group for each.
//
//@ kernel dct_blocks
//@ size side = 64, 512, 2048, 16384
//@ in uchar picture[side * side] = random(0, 256)
//@ in float basis[64] = random(-0.5, 0.5)
//@ out float spectrum[side * side]
//@ global side, side
//@ local 8, 8
//@ tolerance spectrum abs=1e-2

kernel void dct_blocks(global const uchar* picture, constant float* basis, global float* spectrum) {
  local float block[8][8], rows[8][8];
  uint u = get_local_id(0), v = get_local_id(1), at = get_global_id(1) * get_global_size(0) + get_global_id(0);
  block[v][u] = picture[at] - 128;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (uint k = 0; k < 8; k++) sum += block[v][k] * basis[k * 8 + u];
  rows[v][u] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (uint k = 0; k < 8; k++) sum += basis[k * 8 + v] * rows[k][u];
  spectrum[at] = sum;
}
