// The tokens and arithmetic expressions of a workload header.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>

// Splits one line into names, numbers and punctuation. Throws on a syntax error.
class Scanner {
 public:
  explicit Scanner(std::string text) : text_(std::move(text)) {}

  char peek();  // The next character that is not a space; '\0' at the end.
  bool accept(char c);
  void expect(char c);
  std::string name();
  double number();
  std::string rest() { return text_.substr(std::exchange(position_, text_.size())); }

 private:
  std::string text_;
  size_t position_ = 0;
};

// What an expression sees of the buffer element it is filling.
struct FillState {
  uint64_t random = 0;
  size_t index = 0;
};

using Constants = std::map<std::string, double>;
using Expression = std::function<double(FillState&)>;

Expression parseExpression(Scanner& in, const Constants& constants);
