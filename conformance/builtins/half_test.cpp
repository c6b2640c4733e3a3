// cl_khr_fp16, for every half.
#include <bit>
#include <cmath>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

constexpr int kHalves = 1 << 16;

double valueOf(int bits) { return std::bit_cast<_Float16>(static_cast<uint16_t>(bits)); }

struct HalfFormula {
  const char* expression;
  double ulps;
  double (*reference)(double x);
};

bool isWithin(double ulps, double actual, double exact) {
  if (std::isnan(exact)) return std::isnan(actual);
  const double ulp = std::ldexp(1, std::max(std::ilogb(exact), -14) - 10);
  return actual == static_cast<double>(static_cast<_Float16>(exact)) || std::abs(actual - exact) < ulps * ulp;
}

TEST_CASE("half builtins are within their limits", "[kernel]") {
  const HalfFormula formulas[] = {
      {"exp(x)", 2, [](double x) { return std::exp(x); }},
      {"sin(x)", 2, [](double x) { return std::sin(x); }},
      {"pow((half2)x, (half2)1.25h).y", 4, [](double x) { return std::pow(x, 1.25); }},
      {"fma(x, x, 0x1p-24h)", 0, [](double x) { return x * x + 0x1p-24; }},
      {"fract(x, &whole)", 0, [](double x) { return std::isinf(x) ? 0 : std::min(x - std::floor(x), 0x1.ffcp-1); }},
      {"length((half2)(x, 1))", 1.25, [](double x) { return std::sqrt(x * x + 1); }},
      {"convert_half_rtz(convert_char_sat_rtn(x))", 0,
       [](double x) { return x != x ? 0 : std::fmin(std::fmax(std::floor(x), -128), 127); }},
      {"isnormal(x)", 0, [](double x) -> double { return std::isfinite(x) && std::abs(x) >= 0x1p-14; }},
      {"nextafter(x, 0.0h)", 0,
       [](double x) { return x == 0 || x != x ? x : valueOf(std::bit_cast<uint16_t>(static_cast<_Float16>(x)) - 1); }},
  };
  std::string source =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half* out) {\n"
      "  half whole, x = as_half((ushort)get_global_id(0));\n";
  for (size_t row = 0; row < std::size(formulas); ++row)
    source += concat("  out[", row * kHalves, " + get_global_id(0)] = ", formulas[row].expression, ";\n");
  Session cl;
  const Memory out = cl.zeros<uint16_t>(std::size(formulas) * kHalves);
  cl.run(cl.kernel(source + "}"), {kHalves}, {}, out);
  const std::vector<uint16_t> results = cl.download<uint16_t>(out);
  const uint16_t* row = results.data();
  for (const HalfFormula& formula : formulas) {
    int bits = 0;
    while (bits < kHalves && isWithin(formula.ulps, valueOf(row[bits]), formula.reference(valueOf(bits)))) ++bits;
    expect(bits == kHalves, concat(formula.expression, " is wrong for the half ", Hex{static_cast<uint64_t>(bits)}));
    row += kHalves;
  }
}

}  // namespace
}  // namespace moorea::test
