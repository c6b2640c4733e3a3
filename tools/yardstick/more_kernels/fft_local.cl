// A 512-point FFT per group, by radix-2 Stockham passes between two local arrays.
//
//@ kernel fft_local
//@ size n = 2^10, 2^17, 2^21, 2^27
//@ in float2 signal[n] = random(-1, 1)
//@ out float2 spectrum[n]
//@ global n / 2
//@ local 256
//@ tolerance spectrum abs=1e-3

#define POINTS 512

__kernel void fft_local(__global const float2* signal, __global float2* spectrum) {
  __local float2 first[POINTS], second[POINTS];
  __local float2 *from = first, *to = second;
  int lid = get_local_id(0), base = get_group_id(0) * POINTS;
  from[lid] = signal[base + lid];
  from[lid + POINTS / 2] = signal[base + lid + POINTS / 2];
  for (int span = 1; span < POINTS; span *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    int k = lid & (span - 1);
    float cosine, sine = sincos(-M_PI_F * k / span, &cosine);
    float2 a = from[lid], b = from[lid + POINTS / 2];
    b = (float2)(b.x * cosine - b.y * sine, b.x * sine + b.y * cosine);
    to[2 * lid - k] = a + b;
    to[2 * lid - k + span] = a - b;
    __local float2* held = from;
    from = to;
    to = held;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  spectrum[base + lid] = from[lid];
  spectrum[base + lid + POINTS / 2] = from[lid + POINTS / 2];
}
