// Decodes a column of 11-bit values, filters it, and packs the verdicts 32 to a word.
//
//@ kernel unpack_columns
//@ size n = 256, 2^13, 2^18, 2^23
//@ in uint packed[11 * n + 1] = random(0, 2^32)
//@ out uint chosen[n]
//@ scalar uint width = 11
//@ scalar uint low = 200
//@ scalar uint high = 900
//@ global n

kernel void unpack_columns(global const uint* packed, global uint* chosen, uint width, uint low, uint high) {
  global const uint* block = packed + get_global_id(0) * width;
  uint verdicts = 0;
  for (uint k = 0; k < 32; k++) {
    uint bit = k * width;
    uint value = upsample(block[bit / 32 + 1], block[bit / 32]) >> bit % 32 & (1 << width) - 1;
    verdicts |= (uint)(value >= low && value < high) << k;
  }
  chosen[get_global_id(0)] = verdicts;
}
