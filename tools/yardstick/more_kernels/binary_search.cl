// The place of each key in a sorted table: dependent, scattered loads.
//
//@ kernel binary_search
//@ size n = 2^9, 2^16, 2^20, 2^26
//@ let entries = 2^16 + 7
//@ in uint table[entries] = 16 * i + random(0, 16)
//@ in uint keys[n] = random(0, 16 * entries)
//@ out uint places[n]
//@ scalar uint entries = entries
//@ global n

__kernel void binary_search(__global const uint* table, __global const uint* keys, __global uint* places,
                            uint entries) {
  size_t id = get_global_id(0);
  uint low = 0, high = entries;
  while (low < high) {
    uint middle = (low + high) / 2;
    if (table[middle] < keys[id])
      low = middle + 1;
    else
      high = middle;
  }
  places[id] = low;
}
