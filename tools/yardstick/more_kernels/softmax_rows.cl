// Softmax of each row by one group: two tree reductions and three passes over the row.
//
//@ kernel softmax_rows
//@ size rows = 4, 300, 5000, 300000
//@ let columns = 1000
//@ in float scores[rows * columns] = random(-5, 5)
//@ out float shares[rows * columns]
//@ scratch float partial[128]
//@ scalar int columns = columns
//@ global rows * 128
//@ local 128
//@ tolerance shares rel=1e-4

float across_group(__local float* partial, float value, bool largest) {
  int lid = get_local_id(0);
  partial[lid] = value;
  for (int half_size = get_local_size(0) / 2; half_size > 0; half_size /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid < half_size)
      partial[lid] = largest ? fmax(partial[lid], partial[lid + half_size]) : partial[lid] + partial[lid + half_size];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  value = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);
  return value;
}

__kernel void softmax_rows(__global const float* scores, __global float* shares, __local float* partial, int columns) {
  scores += get_group_id(0) * columns;
  shares += get_group_id(0) * columns;
  float most = -INFINITY, sum = 0.0f;
  for (int c = get_local_id(0); c < columns; c += get_local_size(0)) most = fmax(most, scores[c]);
  most = across_group(partial, most, true);
  for (int c = get_local_id(0); c < columns; c += get_local_size(0)) sum += exp(scores[c] - most);
  sum = across_group(partial, sum, false);
  for (int c = get_local_id(0); c < columns; c += get_local_size(0)) shares[c] = exp(scores[c] - most) / sum;
}
