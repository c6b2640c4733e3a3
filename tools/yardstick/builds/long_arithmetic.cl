// One long block, as an unrolled hash has.
//
//@ kernel rounds
//@ size length = 60, 600
//@ in uint keys[1024] = random(0, 2^32)
//@ out uint digests[1024]
//@ global 1024
//@ local 64

kernel void rounds(global const uint* keys, global uint* digests) {
  uint i = get_global_id(0), a = keys[i], b = ~a, c = i;
  // clang-format off
//@ repeat K length
  a = rotate(a + b, $K % 31 + 1u) ^ (c + $K * 7919);
  b += (a & c) | (~a & keys[(i + $K) % 1024]);
  c = c * (2 * $K + 1) + (b >> $K % 13);
//@ end
  // clang-format on
  digests[i] = a ^ b ^ c;
}
