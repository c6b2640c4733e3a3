// Integer builtins and conversions against exact arithmetic in 128 bits and long double.
#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>
#include <functional>
#include <random>

#include "conformance/support/session.h"
#include "device/abi/text.h"

namespace moorea::test {
namespace {

__extension__ using Wide = __int128;
__extension__ using UnsignedWide = unsigned __int128;

struct Integer {
  const char* name;
  int bits;
  bool isSigned;

  Wide lowest() const { return isSigned ? -(Wide{1} << (bits - 1)) : 0; }
  Wide highest() const { return (Wide{1} << (bits - isSigned)) - 1; }
  Wide saturate(Wide value) const { return std::clamp(value, lowest(), highest()); }
  uint64_t bitsOf(Wide value) const { return static_cast<uint64_t>(value) << (64 - bits) >> (64 - bits); }
  Wide wrap(Wide value) const { return lowest() + bitsOf(value - lowest()); }
  Wide highProduct(Wide x, Wide y) const {
    return isSigned ? x * y >> bits : static_cast<Wide>(static_cast<UnsignedWide>(x) * y >> bits);
  }
};

constexpr Integer kIntegers[] = {{"char", 8, true}, {"uchar", 8, false}, {"short", 16, true}, {"ushort", 16, false},
                                 {"int", 32, true}, {"uint", 32, false}, {"long", 64, true},  {"ulong", 64, false}};
constexpr size_t kCount = 4096;

/// Half are within two of a power of two, or of its negative.
std::vector<uint64_t> samples(unsigned seed) {
  std::mt19937_64 random(seed);
  return tabulate<uint64_t>(kCount, [&](size_t) {
    const uint64_t size = random() % 2 ? random() >> random() % 64 : (uint64_t{1} << random() % 64) + random() % 5 - 2;
    return random() % 2 ? size : -size;
  });
}

/// Evaluates expressions in x, y and z, of `type`, for each sample. Gives one row of results for each expression.
std::vector<std::vector<uint64_t>> evaluate(const std::string& type, const std::vector<std::string>& expressions,
                                            const std::vector<uint64_t>& xs, const std::string& load = "xs[i]") {
  std::string source = concat("typedef ", type, " T;\n",
                              "kernel void k(global ulong* out, global long* xs, global long* ys, global long* zs) {\n",
                              "  size_t i = get_global_id(0); T x = ", load, ", y = ys[i], z = zs[i];\n");
  for (size_t row = 0; row < expressions.size(); ++row)
    source += concat("  out[", row * kCount, " + i] = ", expressions[row], ";\n");
  Session cl;
  const Memory out = cl.zeros<uint64_t>(expressions.size() * kCount);
  cl.run(cl.kernel(source + "}"), {kCount}, {64}, out, cl.upload(xs), cl.upload(samples(2)), cl.upload(samples(3)));
  const std::vector<uint64_t> all = cl.download<uint64_t>(out);
  std::vector<std::vector<uint64_t>> rows;
  for (auto row = all.begin(); row != all.end(); row += kCount) rows.emplace_back(row, row + kCount);
  return rows;
}

struct Operation {
  std::string expression;
  Wide (*reference)(const Integer& type, Wide x, Wide y, Wide z);
};

#define OF(expression)                                                                                      \
  []([[maybe_unused]] const Integer& t, Wide x, [[maybe_unused]] Wide y, [[maybe_unused]] Wide z) -> Wide { \
    return expression;                                                                                      \
  }

void expectExact(const Integer& type, const std::vector<Operation>& operations) {
  std::vector<std::string> expressions;
  for (const Operation& operation : operations) expressions.push_back(concat("(T)", operation.expression));
  const auto x = samples(1), y = samples(2), z = samples(3);
  const auto rows = evaluate(type.name, expressions, x);
  for (size_t row = 0; row < rows.size(); ++row) {
    INFO(type.name << ' ' << expressions[row]);
    expectSame(rows[row], tabulate<uint64_t>(kCount, [&](size_t i) {
                 return type.wrap(operations[row].reference(type, type.wrap(x[i]), type.wrap(y[i]), type.wrap(z[i])));
               }));
  }
}

Wide distance(Wide x, Wide y) { return x > y ? x - y : y - x; }

Wide bitField(bool isSigned, Wide x, Wide offset, Wide width) {
  return width ? Integer{"", static_cast<int>(width), isSigned}.wrap(x >> offset) : 0;
}

TEST_CASE("integer builtins are exact in every type", "[kernel]") {
  for (const Integer& type : kIntegers)
    expectExact(type,
                {
                    {"abs(x)", OF(distance(x, 0))},
                    {"abs_diff(x, y)", OF(distance(x, y))},
                    {"add_sat(x, y)", OF(t.saturate(x + y))},
                    {"sub_sat(x, y)", OF(t.saturate(x - y))},
                    {"hadd(x, y)", OF((x + y) >> 1)},
                    {"rhadd(x, y)", OF((x + y + 1) >> 1)},
                    {"clamp(x, min(y, z), max(y, z))", OF(std::clamp(x, std::min(y, z), std::max(y, z)))},
                    {"clz(x)", OF(t.bits - std::bit_width(t.bitsOf(x)))},
                    {"popcount(x)", OF(std::popcount(t.bitsOf(x)))},
                    {"rotate(x, y)",
                     OF(t.bitsOf(x) << (y & (t.bits - 1)) | Wide{t.bitsOf(x)} >> (t.bits - (y & (t.bits - 1))))},
                    {"mad_hi(x, y, z)", OF(t.highProduct(x, y) + z)},
                    {"mad_sat(x, y, z)", OF(!t.isSigned && t.highProduct(x, y) ? t.highest() : t.saturate(x * y + z))},
                    {"bitselect(x, y, z)", OF((x & ~z) | (y & z))},
                    {"bitfield_extract_signed(x, y & 3, z & 3)", OF(bitField(true, x, y & 3, z & 3))},
                    {"bitfield_extract_unsigned(x, 0, 8 * sizeof x)", OF(x)},
                    {"bitfield_insert(x, y, 3, z & 3)",
                     OF(x + 8 * (bitField(false, y, 0, z & 3) - bitField(false, x, 3, z & 3)))},
                    {"select(x, y, z)", OF(z ? y : x)},
                });
}

Wide byteDistances(Wide x, Wide y, bool skipZeros = false) {
  Wide sum = 0;
  for (int shift = 0; shift < 32; shift += 8)
    if (!skipZeros || (y >> shift & 255)) sum += distance(x >> shift & 255, y >> shift & 255);
  return sum;
}

Wide byteMeans(Wide x, Wide y, Wide z) {
  Wide means = 0;
  for (int shift = 0; shift < 32; shift += 8)
    means |= ((x >> shift & 255) + (y >> shift & 255) + (z >> shift & 1)) / 2 << shift;
  return means;
}

TEST_CASE("AMD's media operations and the 24-bit products follow their definitions", "[kernel]") {
  expectExact(
      kIntegers[5],
      {
          {"amd_bitalign(x, y, z)", OF((x << 32 | y) >> (z & 31))},
          {"amd_bytealign(x, y, z)", OF((x << 32 | y) >> 8 * (z & 3))},
          {"amd_lerp(x, y, z)", OF(byteMeans(x, y, z))},
          {"amd_sadhi(x, y, z)", OF(z + (byteDistances(x, y) << 16))},
          {"amd_sad4((uint4)(x, y, 0, 0), (uint4)(y, z, 0, 0), z)", OF(z + byteDistances(x, y) + byteDistances(y, z))},
          {"amd_msad(x, y, z)", OF(z + byteDistances(x, y, true))},
          {"amd_sadw(x, y, z)", OF(z + distance(x & 0xffff, y & 0xffff) + distance(x >> 16, y >> 16))},
          {"amd_sadd(x, y, z)", OF(z + distance(x, y))},
          {"(amd_qsad((ulong)x << 24, y, (ulong)z << 48) >> 48)", OF((z + byteDistances(x, y)) & 0xffff)},
          {"amd_pack((float4)(amd_unpack1(x), amd_unpack2(x), amd_unpack3(x), amd_unpack0(y)))", OF(x >> 8 | y << 24)},
          {"amd_bfm(x, y)", OF(((Wide{1} << (x & 31)) - 1) << (y & 31))},
          {"amd_bfe(x, y, z)", OF(bitField(t.isSigned, x, y & 31, z & 31))},
          {"mad24(x >> 8, y >> 8, z)", OF((x >> 8) * (y >> 8) + z)},
      });
  expectExact(kIntegers[4], {
                                {"amd_bfe(x, (uint)y, (uint)z)", OF(bitField(t.isSigned, x, y & 31, z & 31))},
                                {"amd_median3(x, y, z)", OF(x + y + z - std::min({x, y, z}) - std::max({x, y, z}))},
                                {"amd_max3(x, y, z)", OF(std::max({x, y, z}))},
                                {"mul24(x >> 8, y >> 8)", OF((x >> 8) * (y >> 8))},
                            });
}

constexpr std::pair<const char*, int> kRoundings[] = {
    {"_rte", FE_TONEAREST}, {"_rtz", FE_TOWARDZERO}, {"_rtp", FE_UPWARD}, {"_rtn", FE_DOWNWARD}};

/// The host's own conversions, in a rounding mode.
template <class Result>
Result inMode(int mode, long double value, bool toIntegral = false) {
  std::fesetround(mode);
  const volatile long double operand = value;
  const volatile auto result = static_cast<Result>(toIntegral ? nearbyintl(operand) : operand);
  std::fesetround(FE_TONEAREST);
  return result;
}

void expectConversions(const std::string& from, const std::vector<uint64_t>& inputs, const std::string& load,
                       const std::function<long double(uint64_t)>& valueOf) {
  std::vector<std::string> expressions;
  std::vector<std::function<uint64_t(long double)>> references;
  for (const auto& [suffix, mode] : kRoundings) {
    for (const Integer& to : kIntegers) {
      expressions.push_back(concat("convert_", to.name, "_sat", suffix, "(x)"));
      references.emplace_back([&to, mode](long double x) {
        return std::isnan(x) ? 0 : to.saturate(inMode<Wide>(mode, std::clamp(x, -1e30L, 1e30L), true));
      });
    }
    expressions.push_back(concat("x != x ? 0 : as_uint(convert_float", suffix, "(x))"));
    references.emplace_back(
        [mode](long double x) { return x != x ? 0 : std::bit_cast<uint32_t>(inMode<float>(mode, x)); });
    expressions.push_back(concat("x != x ? 0 : as_ulong(convert_double", suffix, "(x))"));
    references.emplace_back(
        [mode](long double x) { return x != x ? 0 : std::bit_cast<uint64_t>(inMode<double>(mode, x)); });
  }
  const auto rows = evaluate(from, expressions, inputs, load);
  for (size_t row = 0; row < rows.size(); ++row) {
    INFO("from " << from << ": " << expressions[row]);
    expectSame(rows[row], tabulate<uint64_t>(kCount, [&](size_t i) { return references[row](valueOf(inputs[i])); }));
  }
}

TEST_CASE("conversions round and saturate as asked", "[kernel]") {
  const std::vector<uint64_t> integers = samples(1);
  for (const Integer& from : kIntegers)
    expectConversions(from.name, integers, "xs[i]",
                      [&](uint64_t bits) { return static_cast<long double>(from.wrap(bits)); });
  const auto doubles = tabulate<uint64_t>(kCount, [&](size_t i) {
    const double scales[] = {1, 0.5, 0x1p-20, 2, 0x1p-170, 0x1p80, INFINITY};
    return std::bit_cast<uint64_t>(static_cast<double>(static_cast<int64_t>(integers[i])) * scales[i % 7]);
  });
  expectConversions("double", doubles, "as_double(xs[i])", [](uint64_t bits) { return std::bit_cast<double>(bits); });
  expectConversions("float", doubles, "as_double(xs[i])",
                    [](uint64_t bits) { return static_cast<float>(std::bit_cast<double>(bits)); });
}

}  // namespace
}  // namespace moorea::test
