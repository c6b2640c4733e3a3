// A table-driven CRC of packets of differing lengths.
//
//@ kernel checksum
//@ size n = 128, 2^12, 2^16, 2^22
//@ in uchar packets[n * 256] = random(0, 256)
//@ in int lengths[n] = random(64, 257)
//@ in uint table[256] = random(0, 2^32)
//@ out uint sums[n]
//@ global n

kernel void checksum(global const uchar* packets, global const int* lengths, constant uint* table, global uint* sums) {
  int id = get_global_id(0);
  global const uchar* next = packets + 256 * id;
  uint sum = ~0u;
  for (int left = lengths[id]; left > 0; left--) sum = table[(sum ^ *next++) & 255] ^ sum >> 8;
  sums[id] = ~sum;
}
