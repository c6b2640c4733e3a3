// Closed-form prices of European options: exp, log, sqrt and division.
//
//@ kernel black_scholes
//@ size n = 2^12, 2^18, 2^22, 5 * 2^25
//@ in float spot[n] = random(10, 50)
//@ in float strike[n] = random(10, 50)
//@ in float years[n] = random(0.25, 5)
//@ out float call[n]
//@ out float put[n]
//@ scalar float rate = 0.03
//@ scalar float volatility = 0.25
//@ global n
//@ local 128
//@ tolerance call abs=1e-4
//@ tolerance put abs=1e-4

// The cumulative normal distribution, by a polynomial approximation of its tail.
float normal_cdf(float x) {
  float t = 1.0f / (1.0f + 0.2316419f * fabs(x));
  float series = t * (0.31938153f + t * (-0.35656378f + t * (1.7814779f + t * (-1.821256f + t * 1.3302744f))));
  float tail = 0.39894228f * exp(-0.5f * x * x) * series;
  return x > 0.0f ? 1.0f - tail : tail;
}

__kernel void black_scholes(__global const float* spot, __global const float* strike, __global const float* years,
                            __global float* call, __global float* put, float rate, float volatility) {
  size_t i = get_global_id(0);
  float s = spot[i], k = strike[i], t = years[i];
  float spread = volatility * sqrt(t);
  float d1 = (log(s / k) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  float discounted = k * exp(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}
