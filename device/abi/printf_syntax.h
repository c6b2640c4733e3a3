#pragma once

#include <string_view>
#include <vector>

namespace moorea {

/// Text to print as it is, and the conversion that follows it: %[flags][width][.precision][vN][length]specifier.
struct PrintfPiece {
  static constexpr int kAbsent = -1;
  static constexpr int kFromArgument = -2;  ///< Written as *.

  std::string_view text;
  std::string_view flags;
  int width = kAbsent;
  int precision = kAbsent;
  int vectorLength = 1;
  std::string_view length;
  char specifier = 0;  ///< Zero if there is only text.
};

/// The pieces point into `format`. What is not a conversion of OpenCL C counts as text.
std::vector<PrintfPiece> parsePrintfFormat(std::string_view format);

}  // namespace moorea
