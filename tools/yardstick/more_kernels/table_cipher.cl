// Ten rounds of a block cipher built on byte look-ups in a table that is staged in local memory.
//
//@ kernel table_cipher
//@ size n = 256, 2^15, 2^19, 2^25
//@ in uint4 blocks[n] = random(0, 2^32)
//@ in uint table[256] = random(0, 2^32)
//@ in uint4 keys[10] = random(0, 2^32)
//@ out uint4 cipher[n]
//@ global n
//@ local 256

uint column(__local const uint* table, uint a, uint b, uint c, uint d) {
  return table[a >> 24] ^ rotate(table[(b >> 16) & 255], 8u) ^ rotate(table[(c >> 8) & 255], 16u) ^
         rotate(table[d & 255], 24u);
}

__kernel void table_cipher(__global const uint4* blocks, __global const uint* table, __constant uint4* keys,
                           __global uint4* cipher) {
  __local uint staged[256];
  staged[get_local_id(0)] = table[get_local_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  uint4 s = blocks[get_global_id(0)];
  for (int round = 0; round < 10; round++)
    s = keys[round] ^ (uint4)(column(staged, s.x, s.y, s.z, s.w), column(staged, s.y, s.z, s.w, s.x),
                              column(staged, s.z, s.w, s.x, s.y), column(staged, s.w, s.x, s.y, s.z));
  cipher[get_global_id(0)] = s;
}
