// Newton's method in double precision, until each option has converged.
//
//@ kernel implied_volatility
//@ requires cl_khr_fp64
//@ size n = 128, 2^13, 2^17, 2^24
//@ in double moneyness[n] = random(0.95, 1.05)
//@ in double prices[n] = random(0.08, 0.3)
//@ out double volatilities[n]
//@ global n
//@ tolerance volatilities abs=1e-8

double normal_cdf(double x) { return 0.5 * erfc(-x * M_SQRT1_2); }

kernel void implied_volatility(global const double* moneyness, global const double* prices,
                               global double* volatilities) {
  size_t id = get_global_id(0);
  double spot = moneyness[id], sigma = 0.4;
  for (int round = 0; round < 20; round++) {
    double d = log(spot) / sigma + sigma / 2;
    double excess = spot * normal_cdf(d) - normal_cdf(d - sigma) - prices[id];
    if (fabs(excess) < 1e-12) break;
    sigma -= excess / (spot * exp(-d * d / 2) * 0.3989422804014327);
  }
  volatilities[id] = sigma;
}
