// Vectors divide in floating point, which must give the integer quotient even beside a multiple of the divisor.
#include <limits>
#include <random>

#include "conformance/vectorizer/specializing.h"

namespace moorea::test {
namespace {

constexpr size_t kPairs = 1 << 14;
constexpr uint64_t kConstant = 0x7ffffffe1;

template <class T>
void checkDivision(const std::string& type) {
  std::mt19937_64 random(std::hash<std::string>()(type));
  const auto ofAnyLength = [&] {
    const uint64_t bits =
        (random() % 4 ? random() : ~uint64_t{0}) >> (64 - 8 * sizeof(T)) >> random() % (8 * sizeof(T));
    return static_cast<T>(random() % 4 ? bits : -bits);
  };
  std::vector<T> dividends;
  std::vector<T> divisors;
  std::vector<T> expected;
  while (dividends.size() < kPairs) {
    T a = ofAnyLength();
    const T b = ofAnyLength();
    if (b == 0 || (std::is_signed_v<T> && b == T(-1))) continue;
    if (random() % 2) a = static_cast<T>(static_cast<uint64_t>(a - a % b) - random() % 2);
    dividends.push_back(a);
    divisors.push_back(b);
    expected.insert(expected.end(), {T(a / b), T(a % b), T(a / 7), T(a % T(kConstant))});
  }

  Session cl;
  const Memory a = cl.upload(dividends);
  const Memory b = cl.upload(divisors);
  forEachVariant(cl, "typedef " + type + R"( T;
  kernel void k(global const T* a, global const T* b, global T* out) {
    int i = get_global_id(0);
    out[4 * i] = a[i] / b[i];
    out[4 * i + 1] = ((volatile global const T*)a)[i] % b[i];
    out[4 * i + 2] = a[i] / 7;
    out[4 * i + 3] = a[i] % (T)0x7ffffffe1;
  })",
                 [&](const Kernel& kernel) {
                   const Memory out = cl.zeros<T>(expected.size());
                   cl.run(kernel, {kPairs}, {64}, a, b, out);
                   expectSame(cl.download<T>(out), expected);
                 });
}

TEST_CASE("quotients and remainders are exact for operands of every length", "[kernel]") {
  checkDivision<int16_t>("short");
  checkDivision<uint16_t>("ushort");
  checkDivision<int32_t>("int");
  checkDivision<uint32_t>("uint");
  checkDivision<int64_t>("long");
  checkDivision<uint64_t>("ulong");
}

}  // namespace
}  // namespace moorea::test
