// A matrix of 4-bit weights in blocks of 32, times a vector, with a group for each row.
//
//@ kernel quantized_gemv
//@ size rows = 8, 256, 4096, 2^19
//@ let blocks = 128
//@ in uchar weights[rows * blocks * 16] = random(0, 256)
//@ in float scales[rows * blocks] = random(0, 0.1)
//@ in float x[blocks * 32] = random(-1, 1)
//@ out float y[rows]
//@ scalar int blocks = blocks
//@ global rows * 32
//@ local 32
//@ tolerance y abs=1e-3

kernel void quantized_gemv(global const uchar* weights, global const float* scales, global const float* x,
                           global float* y, int blocks) {
  local float sums[32];
  int row = get_group_id(0), lid = get_local_id(0);
  float sum = 0;
  for (int column = 2 * lid; column < 32 * blocks; column += 64) {
    int block = row * blocks + column / 32;
    uchar pair = weights[block * 16 + column % 32 / 2];
    sum += scales[block] * (((pair & 15) - 8) * x[column] + ((pair >> 4) - 8) * x[column + 1]);
  }
  sums[lid] = sum;
  for (int span = 16; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < span) sums[lid] += sums[lid + span];
  }
  if (lid == 0) y[row] = sums[0];
}
