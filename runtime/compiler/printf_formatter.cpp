#include "runtime/printf_formatter.h"

#include <algorithm>
#include <bit>
#include <cfenv>
#include <clocale>
#include <cmath>
#include <cstdio>

#include "device/abi/byte_io.h"
#include "device/abi/printf_syntax.h"
#include "device/abi/text.h"

namespace moorea {
namespace {

// C asks for 4,095 characters a conversion.
constexpr int kWidestField = 1 << 14;

// Keeps the application's decimal mark and rounding mode out of the C library's conversions, on this thread only.
class NeutralEnvironment {
 public:
  NeutralEnvironment() : locale_(newlocale(LC_ALL_MASK, "C", nullptr)), callersLocale_(uselocale(locale_)) {
    std::fegetenv(&callersMode_);
    std::fesetenv(FE_DFL_ENV);
  }
  NeutralEnvironment(const NeutralEnvironment&) = delete;
  NeutralEnvironment& operator=(const NeutralEnvironment&) = delete;
  ~NeutralEnvironment() {
    std::fesetenv(&callersMode_);
    uselocale(callersLocale_);
    freelocale(locale_);
  }

 private:
  locale_t locale_;
  locale_t callersLocale_;
  std::fenv_t callersMode_{};
};

struct Argument {
  ByteView bytes;  ///< A string's are followed by a null.
  bool isString = false;
};

// Returns false if `records` is too short.
bool takeArguments(ByteView& records, const PrintfFormat& format, std::vector<Argument>& arguments) {
  arguments.clear();
  for (const uint32_t recordedSize : format.argumentSizes) {
    const bool isString = recordedSize == PrintfFormat::kString;
    const size_t size = isString ? std::min(textOf(records).find('\0'), records.size()) : recordedSize;
    const size_t padded = alignUp(size + isString, sizeof(uint32_t));
    if (padded > records.size()) return false;
    arguments.push_back({records.first(size), isString});
    records = records.subspan(padded);
  }
  return true;
}

uint64_t unsignedOf(ByteView bytes) {
  uint64_t value = 0;
  std::memcpy(&value, bytes.data(), std::min(bytes.size(), sizeof value));
  return value;
}

int64_t signedOf(ByteView bytes) {
  const int unused = 64 - 8 * static_cast<int>(std::clamp<size_t>(bytes.size(), 1, sizeof(int64_t)));
  return static_cast<int64_t>(unsignedOf(bytes) << unused) >> unused;
}

double halfOf(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  double magnitude = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(fraction + 1024, exponent - 25);
  if (exponent == 31) magnitude = fraction ? NAN : INFINITY;
  return bits >> 15 ? -magnitude : magnitude;
}

double realOf(ByteView bytes) {
  if (bytes.size() == sizeof(uint16_t)) return halfOf(readValue<uint16_t>(bytes));
  if (bytes.size() == sizeof(float)) return readValue<float>(bytes);
  return std::bit_cast<double>(unsignedOf(bytes));
}

// Scalars are recorded after promotion, so the length modifier says how much of one counts.
ByteView narrowed(ByteView bytes, const PrintfPiece& piece) {
  size_t size = sizeof(int64_t);
  if (piece.length == "hh") size = sizeof(int8_t);
  if (piece.length == "h") size = sizeof(int16_t);
  if (piece.length == "hl" || (piece.length.empty() && piece.vectorLength == 1)) size = sizeof(int32_t);
  return bytes.first(std::min(size, bytes.size()));
}

template <class Value>
void print(std::string& out, const PrintfPiece& piece, std::string_view conversion, Value value) {
  const std::string format = concat('%', piece.flags, "*.*", conversion);
  const int width = std::clamp(piece.width, -kWidestField, kWidestField);
  const int precision = std::min(piece.precision, kWidestField);
  const size_t start = out.size();
  for (size_t room = 64;;) {
    out.resize(start + room);
    const size_t size = std::max(std::snprintf(&out[start], room, format.c_str(), width, precision, value), 0);
    if (size < room) return out.resize(start + size);
    room = size + 1;
  }
}

void printElement(std::string& out, const PrintfPiece& piece, const Argument& element) {
  const std::string wide = concat("ll", piece.specifier);
  switch (piece.specifier) {
    case 'd':
    case 'i': return print<long long>(out, piece, wide, signedOf(narrowed(element.bytes, piece)));
    case 'o':
    case 'u':
    case 'x':
    case 'X': return print<unsigned long long>(out, piece, wide, unsignedOf(narrowed(element.bytes, piece)));
    case 'c': return print<int>(out, piece, "c", static_cast<uint8_t>(unsignedOf(element.bytes)));
    case 'p': return print(out, piece, "s", concat(Hex{unsignedOf(element.bytes)}).c_str());
    case 's': return print(out, piece, "s", element.isString ? textOf(element.bytes).data() : "(null)");
    default: return print(out, piece, {&piece.specifier, 1}, realOf(element.bytes));
  }
}

void printConversion(std::string& out, const PrintfPiece& piece, const Argument& argument) {
  if (piece.vectorLength == 1 || argument.isString) return printElement(out, piece, argument);
  const size_t size = argument.bytes.size() / piece.vectorLength;
  for (int i = 0; i < piece.vectorLength && size > 0; ++i) {
    if (i > 0) out += ',';
    printElement(out, piece, {argument.bytes.subspan(i * size, size)});
  }
}

// A conversion that has no argument prints nothing.
void printCall(std::string& out, const std::vector<PrintfPiece>& pieces, std::span<const Argument> arguments) {
  size_t next = 0;
  const auto nextNumber = [&] {
    return next < arguments.size() ? static_cast<int>(signedOf(arguments[next++].bytes)) : 0;
  };
  for (PrintfPiece piece : pieces) {
    out += piece.text;
    if (!piece.specifier) continue;
    piece.width = piece.width == PrintfPiece::kFromArgument ? nextNumber() : std::max(piece.width, 0);
    if (piece.precision == PrintfPiece::kFromArgument) piece.precision = nextNumber();
    if (next < arguments.size()) printConversion(out, piece, arguments[next++]);
  }
}

}  // namespace

std::string formatPrintfRecords(const ProgramInfo& program, ByteView records) {
  const NeutralEnvironment environment;
  std::vector<std::vector<PrintfPiece>> parsed(program.printfFormats.size());
  std::vector<Argument> arguments;
  std::string out;
  while (records.size() >= sizeof(uint32_t)) {
    const auto index = readValue<uint32_t>(records);
    records = records.subspan(sizeof index);
    if (index >= parsed.size()) break;
    const PrintfFormat& format = program.printfFormats[index];
    if (!takeArguments(records, format, arguments)) break;
    if (format.text) {
      if (parsed[index].empty()) parsed[index] = parsePrintfFormat(*format.text);
      printCall(out, parsed[index], arguments);
    } else if (!arguments.empty()) {
      printCall(out, parsePrintfFormat(textOf(arguments.front().bytes)), std::span(arguments).subspan(1));
    }
  }
  return out;
}

}  // namespace moorea
