#include "runtime/printf_formatter.h"

#include <catch2/catch.hpp>
#include <cfenv>

#include "device/abi/byte_io.h"

namespace moorea {
namespace {

struct Call {
  template <class... Arguments>
  explicit Call(std::optional<std::string> text, const Arguments&... arguments) : format{std::move(text), {}} {
    (add(arguments), ...);
  }

  template <class T>
  void add(const T& value) {
    append(record, bytesOfValue(value));
    record.resize(alignUp(record.size(), 4));
    format.argumentSizes.push_back(std::is_array_v<T> ? PrintfFormat::kString : sizeof value);
  }

  std::string print(ByteView records) const { return formatPrintfRecords({.printfFormats = {format}}, records); }

  PrintfFormat format;
  Bytes record = Bytes(4);
};

void check(const Call& call, const std::string& expected) { CHECK(call.print(call.record) == expected); }

TEST_CASE("Scalars follow C") {
  check(Call("%d|%5i|%-5u|%#o|%08X|%+.3d", -7, 42, 7, 8, 0xbeef, 5), "-7|   42|7    |010|0000BEEF|+005");
  check(Call("%hhd %hu %ld %lx", 0x1ff, -1, int64_t{-1} << 40, int64_t{-1}),
        "-1 65535 -1099511627776 ffffffffffffffff");
  check(Call("%f %.1e %G %a %6.2f", 0.5, 1234.0F, 1e-10, 1.0, -2.25F), "0.500000 1.2e+03 1E-10 0x1p+0  -2.25");
  check(Call("%c%3c %p", 97, 98, uint64_t{0x1000}), "a  b 0x1000");
  check(Call("%*d|%.*f|%*d|", 4, 1, 2, 0.125, -3, 2), "   1|0.12|2  |");
}

TEST_CASE("An argument wider or narrower than its conversion keeps the next in place") {
  check(Call("%d %ld %d", uint64_t{256}, -3, 9), "256 -3 9");
}

TEST_CASE("Vectors print each element") {
  check(Call("%v3hhd", std::array<int8_t, 3>{-1, 2, 3}), "-1,2,3");
  check(Call("%4.1v2hlf", std::array{0.5F, 1.0F}), " 0.5, 1.0");
  check(Call("%#v2lx", std::array<uint64_t, 2>{1, uint64_t{1} << 40}), "0x1,0x10000000000");
  check(Call("%v4hg", std::array<uint16_t, 4>{0x3c00, 0xc100, 0x0001, 0x7c00}), "1,-2.5,5.96046e-08,inf");
}

TEST_CASE("Strings are text, never formats") {
  check(Call("[%s|%6s|%.2s|%s]", "%n%s", "four", "three", ""), "[%n%s|  four|th|]");
  check(Call("%s", uint64_t{0}), "(null)");
  check(Call(std::nullopt, "%s=%d", "n", 3), "n=3");
}

TEST_CASE("What is not a conversion is text") {
  check(Call(""), "");
  check(Call("100%% %n %y %"), "100% %n %y %");
  check(Call("%d and %d", 1), "1 and ");
  check(Call("none", 1), "none");
}

TEST_CASE("Formatting stops at a malformed record") {
  const Call call("%s;", "whole");
  Bytes records = call.record;
  append(records, call.record);
  CHECK(call.print(records) == "whole;whole;");
  CHECK(call.print(ByteView(records).first(records.size() - 3)) == "whole;");
  writeValue(records, call.record.size(), uint32_t{1});
  CHECK(call.print(records) == "whole;");
}

TEST_CASE("The caller's rounding mode is neither used nor changed") {
  const Call call("%.1f", 0.51);
  std::fesetround(FE_UPWARD);
  const std::string text = call.print(call.record);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(text == "0.5");
  CHECK(mode == FE_UPWARD);
}

}  // namespace
}  // namespace moorea
