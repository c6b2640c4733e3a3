#include "device/abi/printf_syntax.h"

#include <algorithm>
#include <optional>

namespace moorea {
namespace {

std::string_view takeAnyOf(std::string_view& rest, std::string_view characters, size_t most = std::string_view::npos) {
  const std::string_view taken = rest.substr(0, std::min(rest.find_first_not_of(characters), most));
  rest.remove_prefix(taken.size());
  return taken;
}

bool take(std::string_view& rest, std::string_view character) { return !takeAnyOf(rest, character, 1).empty(); }

int takeNumber(std::string_view& rest, int absent) {
  if (take(rest, "*")) return PrintfPiece::kFromArgument;
  const std::string_view digits = takeAnyOf(rest, "0123456789");
  int number = 0;
  for (const char digit : digits) number = std::min(number * 10 + (digit - '0'), 1'000'000);
  return digits.empty() ? absent : number;
}

// `rest` starts after the percent sign, and moves on only if a conversion is there.
std::optional<PrintfPiece> takeConversion(std::string_view& rest) {
  std::string_view ahead = rest;
  PrintfPiece piece;
  piece.flags = takeAnyOf(ahead, "-+ #0");
  piece.width = takeNumber(ahead, PrintfPiece::kAbsent);
  if (take(ahead, ".")) piece.precision = takeNumber(ahead, 0);
  if (take(ahead, "v")) piece.vectorLength = takeNumber(ahead, 0);
  piece.length = takeAnyOf(ahead, "hlzjt", 2);
  const std::string_view specifier = takeAnyOf(ahead, "diouxXfFeEgGaAcsp", 1);
  if (specifier.empty() || piece.vectorLength < 1 || piece.vectorLength > 16) return std::nullopt;
  piece.specifier = specifier.front();
  rest = ahead;
  return piece;
}

}  // namespace

std::vector<PrintfPiece> parsePrintfFormat(std::string_view format) {
  std::vector<PrintfPiece> pieces;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    const std::string_view throughPercent = format.substr(0, percent + 1);
    format.remove_prefix(percent + 1);
    const std::optional<PrintfPiece> conversion = take(format, "%") ? std::nullopt : takeConversion(format);
    pieces.push_back(conversion.value_or(PrintfPiece{}));
    pieces.back().text = conversion ? throughPercent.substr(0, percent) : throughPercent;
  }
  if (!format.empty()) pieces.push_back({.text = format});
  return pieces;
}

}  // namespace moorea
