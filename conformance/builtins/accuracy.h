// Compares OpenCL C expressions with references computed in long double, over special and random arguments.
#pragma once

#include <span>
#include <string>

namespace moorea::test {

using Exact = long double;

struct Operands {
  Exact x, y;
  int n;
};

struct Formula {
  const char* expression;  ///< In `x`, `y` and `n`. May pass `&whole` or `&integer` as an output.
  double ulps;             ///< 0: correctly rounded.
  Exact (*reference)(Operands);
  /// Where the limit applies. Elsewhere nothing is checked.
  bool (*domain)(Operands) = nullptr;
  /// An error this small passes, however many ulps it is.
  double absolute = 0;
};

/// `Real` is float or double. TEST_SAMPLES=N takes N random arguments, and prints each formula's largest error.
template <class Real>
void expectAccurate(std::span<const Formula> formulas, const std::string& options = "");

}  // namespace moorea::test
