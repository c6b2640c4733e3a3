// Counts a short word in a text, each work-item scanning a stretch of its own with early exits.
//
//@ kernel text_search
//@ size n = 2^13, 2^20, 2^23, 2^29
//@ in uchar text[n + 8] = random(97, 105)
//@ in uchar word[5] = random(97, 105)
//@ inout uint found[1] = 1
//@ scalar uint length = 5
//@ scalar uint stretch = 64
//@ global n / 64
//@ local 64

__kernel void text_search(__global const uchar* text, __constant uchar* word, __global uint* found, uint length,
                          uint stretch) {
  uint start = get_global_id(0) * stretch;
  for (uint at = start; at < start + stretch; at++) {
    uint matched = 0;
    while (matched < length && text[at + matched] == word[matched]) matched++;
    if (matched >= length - 2) atomic_inc(found);
  }
}
