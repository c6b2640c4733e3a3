// Global atomics on one word, on a few and on many.
//
//@ each NAME UPDATE = add atomic_add(p,value); max atomic_max(p,value); retry add_by_exchange(p,value);
//@   ticket tickets[i]=atomic_inc(p)>=0
//@ each BINS = 1; 256; 65536
//@ kernel update
//@ size n = 2^10, 2^14, 2^19, 2^24
//@ in int keys[n] = random(0, $BINS)
//@ inout int bins[$BINS] = 0
//@ inout int results[n] = 2
//@ global n

void add_by_exchange(volatile global int* p, int value) {
  int seen;
  do seen = *p;
  while (atomic_cmpxchg(p, seen, seen + value) != seen);
}

kernel void update(global const int* keys, global int* bins, global int* tickets) {
  int i = get_global_id(0), value = i % 7;
  global int* p = bins + keys[i];
  tickets[i] = 1;
  $UPDATE;
}
