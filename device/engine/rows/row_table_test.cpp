#include "device/engine/rows/row_table.h"

#include <algorithm>
#include <bit>
#include <catch2/catch.hpp>
#include <random>

#include "device/abi/text.h"
#include "device/engine/isa/instruction.h"
#include "device/engine/test_support.h"

namespace moorea::engine {
namespace {

constexpr unsigned kRowsPerOperand = 4;
constexpr u32 kFlag = scalarOffset(40);

/// Edges of floats, of the high words of doubles, of pairs of halves, and of integers.
constexpr u32 kEdges[] = {0,          0x80000000, 1,          0xffffffff, 0x7fffffff, 31,
                          32,         0x007fffff, 0x00800000, 0x3f800000, 0xbf000000, 0x7f7fffff,
                          0x7f800000, 0xff800000, 0x7fc00000, 0x7f800001, 0x4f000000, 0x4f800000,
                          0x3ff00000, 0x7ff00000, 0x00100000, 0x7fefffff, 0x7c003c00, 0x00017bff,
                          0x8000fc00, 0xffffff70, 0xfffffbd0, 0x42f00000, 0xc2fd0000, 0x3e800000};

using Registers = std::vector<u32>;

/// Four sources and the old result, with the same value in all lanes for those in `scalars`.
Registers randomRegisters(std::mt19937& random, unsigned scalars) {
  Registers words(5 * kRowsPerOperand * kLanes);
  for (size_t i = 0; i < words.size(); ++i) {
    const bool repeats = i % kLanes != 0 && bit(scalars, i / kLanes / kRowsPerOperand);
    words[i] = repeats ? words[i - 1] : random() % 3 == 0 ? random() : kEdges[random() % std::size(kEdges)];
  }
  return words;
}

/// Which NaN comes out of an operation on several is the compiler's choice.
void unifyNans(Type type, u32* words) {
  for (u32* word = words; word != words + kLanes; ++word) {
    if (type == Type::F16 && (*word & 0x7fff) > 0x7c00) *word = ~0U;
    if (type == Type::F32 && std::isnan(std::bit_cast<float>(*word))) *word = ~0U;
    if (type == Type::F64 && std::isnan(std::bit_cast<double>(inAperture(word[kLanes], *word))))
      *word = word[kLanes] = ~0U;
  }
}

Registers run(const RowTable& table, std::string_view name, const Registers& before, unsigned scalars, u64 active) {
  const Row& row = *table.find(name);
  scalars &= row.flexibleSources;
  const LoneWave wave(vectorOffset(5 * kRowsPerOperand));
  std::ranges::copy(before, wave->row(vectorOffset(0)));
  wave->set(scalarOffset(code::kExec), active);
  Op ops[2] = {{.run = row.handlers[scalars],
                .dst = vectorOffset(4 * kRowsPerOperand),
                .flag = kFlag,
                .lanes = scalarOffset(code::kExec)},
               {.run = table.find("s_endpgm")->handlers[0]}};
  for (unsigned i = 0; i < 4; ++i) {
    for (unsigned word = 0; word < kRowsPerOperand; ++word) {
      wave->scalars[i * kRowsPerOperand + word] = before[(i * kRowsPerOperand + word) * kLanes];
    }
    ops[0].src[i] =
        (bit(scalars, i) || row.sources[i] == Type::Mask ? scalarOffset : vectorOffset)(i * kRowsPerOperand);
  }
  wave->resumeAt = ops;
  table.resume(*wave);
  Registers after(wave->row(ops[0].dst), wave->row(ops[0].dst) + kRowsPerOperand * kLanes);
  unifyNans(row.result, after.data());
  after.insert(after.end(), wave->row(kFlag), wave->row(kFlag) + 2);
  return after;
}

TEST_CASE("Every version of a row, at every SIMD level, gives the same bits") {
  const unsigned width = GENERATE(32, 64);
  const RowTable baseline(device::SimdLevel::Baseline, width);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const device::SimdLevel level : {device::SimdLevel::Avx2, device::SimdLevel::Avx512}) {
    if (level > device::simdLevel()) continue;
    const RowTable table(level, width);
    REQUIRE(table.all().size() == baseline.all().size());
    for (unsigned trial = 0; trial < 32; ++trial) {
      const unsigned scalars = trial < 16 ? trial : 0;
      const Registers before = randomRegisters(random, scalars);
      const u64 active = trial % 3 ? kAllLanes : u64{random()} << 32 | random();
      for (const auto& [name, row] : table.all()) {
        if (row->traits != kUsesLanes || name == "local_id") continue;
        const Registers actual = run(table, name, before, scalars, active);
        const Registers expected = run(baseline, name, before, scalars, active);
        const size_t at = std::ranges::mismatch(actual, expected).in1 - actual.begin();
        if (at == actual.size()) continue;
        const auto source = [&](unsigned i) {
          return Hex{before[i * kRowsPerOperand * kLanes + at % (kRowsPerOperand * kLanes)]};
        };
        FAIL_CHECK(concat(name, " at level ", static_cast<int>(level), " gives ", Hex{actual[at]}, ", not ",
                          Hex{expected[at]}, ", for ", source(0), " ", source(1), " ", source(2)));
      }
    }
  }
}

}  // namespace
}  // namespace moorea::engine
