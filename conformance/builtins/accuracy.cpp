#include "conformance/builtins/accuracy.h"

#include <bit>
#include <cmath>
#include <cstdio>
#include <limits>
#include <numbers>
#include <random>

#include "conformance/support/session.h"
#include "device/abi/environment.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

template <class Real>
using Limits = std::numeric_limits<Real>;

template <class Real>
std::vector<Real> specialValues() {
  std::vector<Real> values{0, 0.25, 0.5, 1, 1.5, 2, 2.5, 3, 10, 27, 35, 88.5, 100.5, 171.5, 709.5, 745, 0x1p23, 0x1p52};
  // These are unusually close to multiples of pi / 2.
  values.insert(values.end(), {0x1.f9cbe2p7, 0x1.47d0fep34, 0x1.206ap49, 0x1.f37c8ap95});
  if constexpr (sizeof(Real) == 8) values.push_back(0x1.6ac5b262ca1ffp849);
  values.insert(values.end(), {Limits<Real>::denorm_min(), Limits<Real>::min(), Limits<Real>::max()});
  for (const Real value : std::vector(values))
    values.insert(values.end(), {std::nextafter(value, Real{0}), std::nextafter(value, Limits<Real>::infinity())});
  values.push_back(Limits<Real>::quiet_NaN());
  for (const Real value : std::vector(values)) values.push_back(-value);
  return values;
}

template <class Real>
Real randomValue(std::mt19937_64& random) {
  using Bits = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;
  const double unit = std::uniform_real_distribution(-1.0, 1.0)(random);
  const auto upTo = [&](int limit) { return static_cast<int>(random() % limit); };
  switch (upTo(8)) {
    case 0: {
      const Real any = std::bit_cast<Real>(static_cast<Bits>(random()));
      return std::isnan(any) ? Limits<Real>::quiet_NaN() : any;
    }
    case 1: return static_cast<Real>(1 + std::ldexp(unit, -upTo(Limits<Real>::digits)));
    case 2: return static_cast<Real>((random() >> (16 + upTo(48))) * std::numbers::pi_v<Exact> / 2);
    case 3: return static_cast<Real>(std::ldexp(unit, upTo(60) - 30));
    case 4:
    case 5: return static_cast<Real>(std::ldexp(unit, upTo(11)));
    default: return static_cast<Real>(2 * unit);
  }
}

template <class Real>
struct Samples {
  explicit Samples(size_t randomCount) {
    const std::vector<Real> special = specialValues<Real>();
    const int integers[] = {0, 1, -1, 2, -2, 3, -3, 150, -1075, 0x1000001, Limits<int>::max(), Limits<int>::min(), 7};
    for (const Real first : special)
      for (const Real second : special) add(first, second, integers[n.size() % std::size(integers)]);
    std::mt19937_64 random(Catch::rngSeed() + 1);
    for (size_t i = 0; i < randomCount; ++i) {
      const Real first = randomValue<Real>(random);
      // A power magnifies errors most where its result nears the ends of the range.
      const Real steep =
          std::log(std::abs(Limits<Real>::max() / randomValue<Real>(random))) / std::log(std::abs(first));
      const int any = static_cast<int>(random()) >> random() % 32;
      add(first, i % 4 ? randomValue<Real>(random) : steep,
          i % 4 || !(std::abs(steep) < 2e9) ? any : static_cast<int>(steep));
    }
    while (n.size() % 64) add(1, 1, 1);
  }

  void add(Real first, Real second, int third) {
    x.push_back(first);
    y.push_back(second);
    n.push_back(third);
  }

  std::vector<Real> x, y;
  std::vector<int> n;
};

/// Infinite where a NaN, an infinity or the sign of a zero is wrong.
template <class Real>
double errorInUlps(Real actual, Exact exact) {
  if (std::isnan(actual) || std::isnan(exact)) return std::isnan(actual) && std::isnan(exact) ? 0 : INFINITY;
  if (exact == 0 && (actual != 0 || std::signbit(actual) != std::signbit(exact))) return INFINITY;
  if (std::isinf(actual) && actual == static_cast<Real>(exact)) return 0;
  if (std::isinf(exact)) return INFINITY;
  const Exact value = std::isinf(actual) ? std::ldexp(std::copysign(1.0L, actual), Limits<Real>::max_exponent) : actual;
  const int exponent = std::max(std::ilogb(exact), Limits<Real>::min_exponent - 1);
  return static_cast<double>(std::ldexp(std::abs(value - exact), Limits<Real>::digits - 1 - exponent));
}

std::string sourceOf(std::span<const Formula> formulas) {
  std::string source;
  for (const int width : {2, 3, 4})
    source += concat("typedef T T", width, " __attribute__((ext_vector_type(", width, ")));\n");
  for (size_t i = 0; i < formulas.size(); ++i)
    source += concat("kernel void k", i, "(global T* out, global T* xs, global T* ys, global int* ns) {\n",
                     "  size_t i = get_global_id(0); T x = xs[i], y = ys[i], whole; int n = ns[i], integer;\n",
                     "  out[i] = (", formulas[i].expression, ");\n}\n");
  return source;
}

template <class Real>
void judge(const Formula& formula, const Samples<Real>& in, const std::vector<Real>& results, bool print) {
  double worst = 0;
  size_t at = 0;
  for (size_t i = 0; i < results.size(); ++i) {
    const Operands operands{in.x[i], in.y[i], in.n[i]};
    if (formula.domain && !formula.domain(operands)) continue;
    const Exact exact = formula.reference(operands);
    if (std::abs(results[i] - exact) < formula.absolute) continue;
    const double error = errorInUlps(results[i], exact);
    if (error > worst) std::tie(worst, at) = std::pair(error, i);
  }
  char report[300];
  std::snprintf(report, sizeof report, "%-6s %-32s %.3g ulps at x=%a y=%a n=%d: %a",
                sizeof(Real) == 4 ? "float" : "double", formula.expression, worst, in.x[at], in.y[at], in.n[at],
                results[at]);
  if (print) std::puts(report);
  expect(worst <= std::max(formula.ulps, 0.5), report);
}

}  // namespace

template <class Real>
void expectAccurate(std::span<const Formula> formulas, const std::string& options) {
  const std::string asked(setting("TEST_SAMPLES"));
  static const Samples<Real> kSamples(asked.empty() ? 8000 : std::stoul(asked));
  Session cl;
  const Program program = cl.build(sourceOf(formulas), options + (sizeof(Real) == 4 ? " -DT=float" : " -DT=double"));
  const Memory x = cl.upload(kSamples.x), y = cl.upload(kSamples.y), n = cl.upload(kSamples.n);
  const Memory out = cl.zeros<Real>(kSamples.n.size());
  for (size_t i = 0; i < formulas.size(); ++i) {
    cl.run(cl.kernel(program, concat("k", i)), {kSamples.n.size()}, {64}, out, x, y, n);
    judge(formulas[i], kSamples, cl.download<Real>(out), !asked.empty());
  }
}

template void expectAccurate<float>(std::span<const Formula>, const std::string&);
template void expectAccurate<double>(std::span<const Formula>, const std::string&);

}  // namespace moorea::test
