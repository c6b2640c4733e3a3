#pragma once

#include <charconv>
#include <concepts>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

namespace moorea {

/// Makes concat() write a number as 0x....
struct Hex {
  uint64_t value;
};

inline void appendTo(std::string& text, std::string_view part) { text += part; }
inline void appendTo(std::string& text, char part) { text += part; }
inline void appendTo(std::string& text, std::integral auto part) { text += std::to_string(part); }
inline void appendTo(std::string& text, Hex part) {
  char digits[16];
  text.append("0x").append(digits, std::to_chars(std::begin(digits), std::end(digits), part.value, 16).ptr);
}

/// Joins strings and integers, whatever the locale.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (appendTo(text, parts), ...);
  return text;
}

}  // namespace moorea
