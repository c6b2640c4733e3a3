// A long chain of divergent branches that load and store, as generated rules have.
//
//@ kernel rules
//@ size length = 30, 300
//@ in uint keys[1024] = random(0, 2^32)
//@ inout uint marks[17 * 1024] = 0
//@ global 1024
//@ local 64

kernel void rules(global const uint* keys, global uint* marks) {
  uint i = get_global_id(0), a = keys[i], b = ~a, c = i;
  // clang-format off
//@ repeat K length
  if ((a ^ b) >> $K % 29 & 1) {
    b += keys[(i + $K) % 1024];
    marks[$K % 16 * 1024 + i] = b;
  } else if (c > b) {
    c -= b >> 3;
  }
  a = a * 1664525 + c;
//@ end
  // clang-format on
  marks[16 * 1024 + i] = a;
}
