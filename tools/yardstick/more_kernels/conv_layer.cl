// A 3x3 convolution layer with padding and ReLU, one output for each item.
//
//@ kernel conv_layer
//@ size side = 7, 14, 56, 448
//@ size channels = 4, 16, 32, 64
//@ in float input[channels * side * side] = random(-1, 1)
//@ in float filters[channels * channels * 9] = random(-1, 1)
//@ out float output[channels * side * side]
//@ scalar int channels = channels
//@ scalar int side = side
//@ global side, side, channels
//@ tolerance output abs=1e-3

kernel void conv_layer(global const float* input, global const float* filters, global float* output, int channels,
                       int side) {
  int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
  float sum = 0;
  for (int c = 0; c < channels; c++)
    for (int dy = 0; dy < 3; dy++)
      for (int dx = 0; dx < 3; dx++) {
        int sx = x + dx - 1, sy = y + dy - 1;
        if (sx >= 0 && sx < side && sy >= 0 && sy < side)
          sum += input[(c * side + sy) * side + sx] * filters[((filter * channels + c) * 3 + dy) * 3 + dx];
      }
  output[(filter * side + y) * side + x] = fmax(sum, 0.0f);
}
