// Many passes through local memory, as a generated transform has.
//
//@ kernel passes
//@ size length = 10, 100
//@ in uint keys[1024] = random(0, 2^32)
//@ out uint results[1024]
//@ global 1024
//@ local 64

kernel void passes(global const uint* keys, global uint* results) {
  local uint tile[2][64];
  uint item = get_local_id(0), a = keys[get_global_id(0)], b = item;
  // clang-format off
//@ repeat K length
  tile[$K % 2][item] = a;
  barrier(CLK_LOCAL_MEM_FENCE);
  b ^= tile[$K % 2][(item + $K) % 64];
  a += b * (2 * $K + 1);
//@ end
  // clang-format on
  results[get_global_id(0)] = a;
}
