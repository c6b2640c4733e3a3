// Local alignment of a short read against its own stretch of a reference, with one row of scores in private memory.
//
//@ kernel align_reads
//@ size n = 128, 2^10, 2^14, 2^21
//@ in uchar reads[n * 32] = random(0, 4)
//@ in uchar reference[n * 48] = random(0, 4)
//@ out short scores[n]
//@ global n
//@ local 64

kernel void align_reads(global const uchar* reads, global const uchar* reference, global short* scores) {
  size_t id = get_global_id(0);
  short row[33] = {0}, best = 0;
  for (int i = 0; i < 48; i++) {
    uchar base = reference[id * 48 + i];
    short diagonal = 0;
    for (int j = 1; j <= 32; j++) {
      short matched = diagonal + (reads[id * 32 + j - 1] == base ? 2 : -1);
      diagonal = row[j];
      row[j] = max(max(matched, (short)0), (short)(max(row[j], row[j - 1]) - 1));
      best = max(best, row[j]);
    }
  }
  scores[id] = best;
}
