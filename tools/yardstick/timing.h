// Wall-clock measurement.
#pragma once

#include <algorithm>
#include <chrono>
#include <vector>

class Stopwatch {
 public:
  double elapsedMs() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

template <class Action>
double timeMs(Action action) {
  const Stopwatch watch;
  action();
  return watch.elapsedMs();
}

// The median time of `action`, with an untimed `prepare` before each call. Warms up for a quarter
// of `budgetMs`, then samples for `budgetMs` and at least three times. A budget of 0 takes one
// sample.
template <class Prepare, class Action>
double medianMs(double budgetMs, Prepare prepare, Action action) {
  for (const Stopwatch watch; watch.elapsedMs() < budgetMs / 4;) {
    prepare();
    action();
  }
  const size_t fewest = budgetMs > 0 ? 3 : 1;
  std::vector<double> samples;
  for (const Stopwatch watch; samples.size() < fewest || watch.elapsedMs() < budgetMs;) {
    prepare();
    samples.push_back(timeMs(action));
  }
  std::sort(samples.begin(), samples.end());
  return (samples[(samples.size() - 1) / 2] + samples[samples.size() / 2]) / 2;
}

template <class Action>
double medianMs(double budgetMs, Action action) {
  const auto nothing = [] {};
  return medianMs(budgetMs, nothing, action);
}
