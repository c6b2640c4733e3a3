// A tile goes to local memory and back, from a row or from a column.
//
//@ each NAME STRIDE COPY COUNTS = row 1 async_work_group_copy 256; column 4 async_work_group_strided_copy 256,4
//@ kernel smooth
//@ size n = 2^10, 2^15, 2^20, 2^26
//@ in float x[n * $STRIDE] = random(0, 1)
//@ out float y[n]
//@ global n
//@ local 256

kernel void smooth(global const float* x, global float* y) {
  local float in[256], out[256];
  int id = get_local_id(0), first = get_group_id(0) * 256;
  event_t loaded = $COPY(in, x + first * $STRIDE, $COUNTS, 0);
  wait_group_events(1, &loaded);
  out[id] = in[id] + in[(id + 1) % 256];
  barrier(CLK_LOCAL_MEM_FENCE);
  event_t stored = async_work_group_copy(y + first, out, 256, 0);
  wait_group_events(1, &stored);
}
