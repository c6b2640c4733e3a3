// One compare-and-swap pass of a bitonic sort, in place in global memory.
//
//@ kernel bitonic_step
//@ size n = 2^14, 2^20, 2^24, 2^29
//@ inout uint keys[n] = random(0, 2^32)
//@ scalar uint run = 1024
//@ scalar uint gap = 64
//@ global n / 2
//@ local 256

__kernel void bitonic_step(__global uint* keys, uint run, uint gap) {
  uint id = get_global_id(0);
  uint low = 2 * id - (id & (gap - 1)), high = low + gap;
  uint a = keys[low], b = keys[high];
  bool ascending = (low & run) == 0;
  if ((a > b) == ascending) {
    keys[low] = b;
    keys[high] = a;
  }
}
