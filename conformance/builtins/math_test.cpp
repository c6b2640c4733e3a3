// The math builtins against the C library's long double functions, with the specification's limits.
#include <climits>
#include <cmath>
#include <numbers>

#include "conformance/builtins/accuracy.h"
#include "conformance/support/session.h"

#define OF(expression)                         \
  [](Operands v) -> Exact {                    \
    [[maybe_unused]] const auto [x, y, n] = v; \
    return expression;                         \
  }
#define WHERE(condition)                       \
  [](Operands v) -> bool {                     \
    [[maybe_unused]] const auto [x, y, n] = v; \
    return condition;                          \
  }

namespace moorea::test {
namespace {

constexpr Exact kPi = std::numbers::pi_v<Exact>;

void expectAccurateInBoth(std::initializer_list<Formula> formulas) {
  expectAccurate<float>(formulas);
  expectAccurate<double>(formulas);
}

Exact sinPi(Exact x) {
  const Exact r = remainderl(x, 1);
  return r == 0 ? copysignl(0, x) : sinl(kPi * r) * (fmodl(x - r, 2) == 0 ? 1 : -1);
}

Exact cosPi(Exact x) { return sinl(kPi * (0.5L - fabsl(remainderl(x, 2)))); }

Exact powR(Exact x, Exact y) {
  const bool indeterminate = ((x == 0 || std::isinf(x)) && y == 0) || (x == 1 && std::isinf(y));
  return x < 0 || std::isunordered(x, y) || indeterminate ? NAN : powl(fabsl(x), y);
}

Exact rootN(Exact x, int n) {
  if (n == 0 || (x < 0 && n % 2 == 0)) return NAN;
  return copysignl(powl(fabsl(x), 1.0L / n), n % 2 ? x : 1);
}

int lowQuotient(Exact x, Exact y) {
  const Exact r = remainderl(x, y);
  if (std::isnan(r) || std::isinf(y)) return 0;
  return static_cast<int>(lrintl((fmodl(x, 128 * y) - r) / y) % 128);
}

int gammaSign(Exact x) { return x <= 0 && x == floorl(x) ? 0 : x < 0 && fmodl(floorl(x), 2) != 0 ? -1 : 1; }

TEST_CASE("exponentials and logarithms are within their limits", "[kernel]") {
  expectAccurateInBoth({
      {"exp(x)", 3, OF(expl(x))},
      {"exp2(x)", 3, OF(exp2l(x))},
      {"exp10(x)", 3, OF(exp10l(x))},
      {"expm1(x)", 3, OF(expm1l(x))},
      {"log(x)", 3, OF(logl(x))},
      {"log2(x)", 3, OF(log2l(x))},
      {"log10(x)", 3, OF(log10l(x))},
      {"log1p(x)", 2, OF(log1pl(x))},
      {"sinh(x)", 4, OF(sinhl(x))},
      {"cosh(x)", 4, OF(coshl(x))},
      {"tanh(x)", 5, OF(tanhl(x))},
      {"asinh(x)", 4, OF(asinhl(x))},
      {"acosh(x)", 4, OF(acoshl(x))},
      {"atanh(x)", 5, OF(atanhl(x))},
  });
}

TEST_CASE("powers and roots are within their limits", "[kernel]") {
  expectAccurateInBoth({
      {"pow(x, y)", 16, OF(powl(x, y))},
      {"powr(x, y)", 16, OF(powR(x, y))},
      {"pown(x, n)", 16, OF(powl(x, n))},
      {"rootn(x, n)", 16, OF(rootN(x, n))},
      {"cbrt(x)", 2, OF(cbrtl(x))},
      {"sqrt(x)", 3, OF(sqrtl(x))},
      {"rsqrt(x)", 2, OF(1 / sqrtl(x))},
      {"hypot(x, y)", 4, OF(hypotl(x, y))},
  });
  const Formula exact[] = {{"sqrt(x)", 0, OF(sqrtl(x))}, {"x / y", 0, OF(x / y)}};
  expectAccurate<float>(exact, "-cl-fp32-correctly-rounded-divide-sqrt");
  expectAccurate<double>(exact);
}

TEST_CASE("constant exponents keep the limits and special cases of powers", "[kernel]") {
  expectAccurateInBoth({
      {"pow(x, (T)2)", 0.501, OF(x * x)},
      {"pow(x, (T)7.5)", 16, OF(powl(x, 7.5))},
      {"pow(x, (T)-0.5)", 16, OF(powl(x, -0.5))},
      {"powr(x, (T)3)", 16, OF(powR(x, 3))},
      {"pown(x, -3)", 16, OF(powl(x, -3))},
      {"pown(x, 8)", 16, OF(powl(x, 8))},
  });
}

TEST_CASE("the values at zero and infinity are exact", "[kernel]") {
  constexpr auto kEnds = WHERE(x == 0 || std::isinf(x));
  expectAccurateInBoth({
      {"exp(x)", 0, OF(expl(x)), kEnds},
      {"exp2(x)", 0, OF(exp2l(x)), kEnds},
      {"exp10(x)", 0, OF(exp10l(x)), kEnds},
      {"expm1(x)", 0, OF(expm1l(x)), kEnds},
      {"cosh(x)", 0, OF(coshl(x)), kEnds},
      {"tanh(x)", 0, OF(tanhl(x)), kEnds},
      {"cos(x)", 0, OF(cosl(x)), kEnds},
      {"atan(x)", 0, OF(atanl(x)), kEnds},
      {"atanpi(x)", 0, OF(atanl(x) / kPi), kEnds},
      {"atan2pi(x, y)", 0, OF(atan2l(x, y) / kPi), kEnds},
      {"erf(x)", 0, OF(erfl(x)), kEnds},
      {"erfc(x)", 0, OF(erfcl(x)), WHERE(std::isinf(x))},
  });
}

TEST_CASE("sines reach 1 and never pass it", "[kernel]") {
  Session cl;
  for (const std::string type : {"float", "double"}) {
    // For float, these steps take in every value whose sine is within a hundred ulps of 1.
    const Kernel kernel = cl.kernel(R"(kernel void k(global int* wrong) {
      const T offset = ((int)get_global_id(0) - 32768) * (T)(sizeof(T) == 4 ? 0x1p-23 : 0x1p-39);
      const T peaks[] = {sin((T)M_PI_2 + offset), cos(offset), sinpi((T)0.5 + offset / 4), -cospi(1 + offset / 4)};
      for (int i = 0; i < 4; ++i)
        if (offset == 0 ? peaks[i] != 1 : peaks[i] > 1) atomic_inc(wrong + i);
    })",
                                    "-DT=" + type);
    const Memory wrong = cl.zeros<int>(4);
    cl.run(kernel, {65536}, {}, wrong);
    expectSame(cl.download<int>(wrong), std::vector(4, 0));
  }
}

TEST_CASE("trigonometric functions are within their limits", "[kernel]") {
  expectAccurateInBoth({
      {"sin(x)", 4, OF(sinl(x))},
      {"cos(x)", 4, OF(cosl(x))},
      {"sincos(x, &whole)", 4, OF(sinl(x))},
      {"sincos(x, &whole), whole", 4, OF(cosl(x))},
      {"tan(x)", 5, OF(tanl(x))},
      {"sinpi(x)", 4, OF(sinPi(x))},
      {"cospi(x)", 4, OF(cosPi(x))},
      {"tanpi(x)", 6, OF(sinPi(x) / cosPi(x))},
      {"asin(x)", 4, OF(asinl(x))},
      {"acos(x)", 4, OF(acosl(x))},
      {"atan(x)", 5, OF(atanl(x))},
      {"atan2(x, y)", 6, OF(atan2l(x, y))},
      {"asinpi(x)", 5, OF(asinl(x) / kPi)},
      {"acospi(x)", 5, OF(acosl(x) / kPi)},
      {"atanpi(x)", 5, OF(atanl(x) / kPi)},
      {"atan2pi(x, y)", 6, OF(atan2l(x, y) / kPi)},
  });
}

TEST_CASE("error and gamma functions are within their limits", "[kernel]") {
  expectAccurateInBoth({
      {"erf(x)", 16, OF(erfl(x))},
      {"erfc(x)", 16, OF(erfcl(x))},
      {"tgamma(x)", 16, OF(tgammal(x))},
      // The specification sets no limit. The zeros between the poles cancel.
      {"lgamma(x)", 16, OF(lgammal(x)), WHERE(!(x < 0 && x > -20 && x != floorl(x)))},
      {"lgamma_r(x, &integer), integer", 0, OF(gammaSign(x)), WHERE(std::isfinite(x))},
  });
}

TEST_CASE("exact functions are exact", "[kernel]") {
  expectAccurateInBoth({
      {"floor(x)", 0, OF(floorl(x))},
      {"ceil(x)", 0, OF(ceill(x))},
      {"trunc(x)", 0, OF(truncl(x))},
      {"rint(x)", 0, OF(rintl(x))},
      {"round(x)", 0, OF(roundl(x))},
      {"fdim(x, y)", 0, OF(fdiml(x, y))},
      {"fmin(x, y)", 0, OF(fminl(x, y)), WHERE(x != y)},
      {"fmax(x, y)", 0, OF(fmaxl(x, y)), WHERE(x != y)},
      {"maxmag(x, y)", 0, OF(fmaxmagl(x, y)), WHERE(x != y)},
      {"minmag(x, y)", 0, OF(fminmagl(x, y)), WHERE(x != y)},
      {"fma(x, y, x)", 0.501, OF(fmal(x, y, x))},
      {"ldexp(x, n)", 0, OF(ldexpl(x, n))},
      {"logb(x)", 0, OF(logbl(x))},
      {"ilogb(x)", 0, OF(std::isnan(x) ? INT_MAX : ilogbl(x))},
      {"frexp(x, &integer)", 0, OF(std::isnormal(x) ? ldexpl(x, -1 - ilogbl(x)) : x)},
      {"frexp(x, &integer), integer", 0, OF(std::isnormal(x) ? ilogbl(x) + 1 : 0)},
      {"modf(x, &whole)", 0, OF(std::isinf(x) ? copysignl(0, x) : fmodl(x, 1))},
      {"fract(x, &whole)", 1, OF(x == 0 || std::isinf(x) ? copysignl(0, x) : x - floorl(x))},
      {"fract(x, &whole) >= 1", 0, OF(0)},
      {"fmod(x, y)", 0, OF(fmodl(x, y))},
      {"remainder(x, y)", 0, OF(remainderl(x, y))},
      {"remquo(x, y, &integer), integer", 0, OF(lowQuotient(x, y))},
  });
  expectAccurate<float>({{{"fmod(x * 0x1p-120f, 0x1.90eb8cp-120f)", 0, OF(fmodl(x, 0x1.90eb8cp0) * 0x1p-120),
                           WHERE(x > 1 && x < 0x1p100), 0x1p-126}}},
                        "-cl-denorms-are-zero");
  expectAccurate<float>({{{"nextafter(x, y)", 0, OF(nextafterf(x, y))}}});
  expectAccurate<double>({{{"nextafter(x, y)", 0, OF(nextafter(x, y))}}});
}

TEST_CASE("common and geometric functions are within their limits", "[kernel]") {
  constexpr auto kNumbers = WHERE(!std::isunordered(x, y));
  constexpr auto kFinite = WHERE(std::isfinite(x) && std::isfinite(y) && x != 0);
  expectAccurateInBoth({
      {"degrees(x)", 2, OF(x * 180 / kPi)},
      {"radians(x)", 2, OF(x * kPi / 180)},
      {"sign(x)", 0,
       OF(std::isnan(x) ? 0
          : x == 0      ? x
                        : copysignl(1, x))},
      {"clamp(x, (T)-1, (T)2)", 0, OF(fminl(fmaxl(x, -1), 2))},
      {"step(x, y)", 0, OF(y < x ? 0 : 1)},
      {"length((T3)(x, y, x))", 4, OF(sqrtl(2 * x * x + y * y)), kNumbers},
      {"normalize((T2)(x, y)).x", 4, OF(x / hypotl(x, y)), kFinite},
      {"normalize((T4)(x, 0, 0, 0)).x", 2, OF(x == 0 || std::isnan(x) ? x : copysignl(1, x))},
  });
}

TEST_CASE("half_ functions keep the whole range and the special cases", "[kernel]") {
  constexpr double kFlushed = 0x1p-126;
  const Formula formulas[] = {
      {"half_exp(x)", 8192, OF(expl(x)), nullptr, kFlushed},
      {"half_exp10(x)", 8192, OF(exp10l(x)), nullptr, kFlushed},
      {"half_log(x)", 8192, OF(logl(x))},
      {"half_log10(x)", 8192, OF(log10l(x))},
      {"half_powr(x, y)", 8192, OF(powR(x, y)), nullptr, kFlushed},
      {"half_tan(x)", 8192, OF(tanl(x)), WHERE(!(fabsl(x) > 0x1p16))},
  };
  expectAccurate<float>(formulas);
}

TEST_CASE("native and relaxed functions are as accurate as a card's", "[kernel]") {
  constexpr auto kOneTurn = WHERE(fabsl(x) <= kPi);
  constexpr auto kModerate = WHERE(x > 0.001 && x < 1000 && fabsl(y) < 4);
  const Formula formulas[] = {
      {"F(sin)(x)", 0, OF(sinl(x)), kOneTurn, 1e-6},        {"F(cos)(x)", 0, OF(cosl(x)), kOneTurn, 1e-6},
      {"F(exp)(x)", 24, OF(expl(x)), WHERE(fabsl(x) < 10)}, {"F(exp2)(x)", 3, OF(exp2l(x)), WHERE(fabsl(x) < 125)},
      {"F(log)(x)", 3, OF(logl(x)), kModerate, 0x1p-21},    {"F(powr)(x, y)", 100, OF(powl(x, y)), kModerate},
      {"F(rsqrt)(x)", 2, OF(1 / sqrtl(x)), kModerate},
  };
  expectAccurate<float>(formulas, "-DF(name)=native_##name");
  expectAccurate<float>(formulas, "-DF(name)=name -cl-fast-relaxed-math");
}

}  // namespace
}  // namespace moorea::test
