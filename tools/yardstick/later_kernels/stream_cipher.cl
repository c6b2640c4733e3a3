// A block of twenty add-rotate-xor rounds for each item, in rows of four words, applied to a message.
//
//@ kernel stream_cipher
//@ size n = 128, 2^12, 2^17, 2^23
//@ in uint4 key[3] = random(0, 2^32)
//@ inout uint4 message[4 * n] = random(0, 2^32)
//@ global n

void mixColumns(uint4* a, uint4* b, uint4* c, uint4* d) {
  *a += *b, *d = rotate(*d ^ *a, 16u);
  *c += *d, *b = rotate(*b ^ *c, 12u);
  *a += *b, *d = rotate(*d ^ *a, 8u);
  *c += *d, *b = rotate(*b ^ *c, 7u);
}

kernel void stream_cipher(constant uint4* key, global uint4* message) {
  uint4 counter = (uint4)(get_global_id(0), 0, 1, 2), a = key[0], b = key[1], c = key[2], d = counter;
  for (int round = 0; round < 10; round++) {
    mixColumns(&a, &b, &c, &d);
    b = b.yzwx, c = c.zwxy, d = d.wxyz;
    mixColumns(&a, &b, &c, &d);
    b = b.wxyz, c = c.zwxy, d = d.yzwx;
  }
  message += 4 * get_global_id(0);
  message[0] ^= a + key[0], message[1] ^= b + key[1], message[2] ^= c + key[2], message[3] ^= d + counter;
}
