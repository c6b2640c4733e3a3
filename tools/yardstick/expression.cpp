#include "tools/yardstick/expression.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <stdexcept>
#include <vector>

char Scanner::peek() {
  while (std::isspace(static_cast<unsigned char>(text_[position_]))) ++position_;
  return text_[position_];
}

bool Scanner::accept(char c) {
  if (peek() != c) return false;
  ++position_;
  return true;
}

void Scanner::expect(char c) {
  if (!accept(c)) throw std::runtime_error(std::string("expected '") + c + "'");
}

std::string Scanner::name() {
  peek();
  const size_t start = position_;
  while (std::isalnum(static_cast<unsigned char>(text_[position_])) || text_[position_] == '_') ++position_;
  if (position_ == start) throw std::runtime_error("expected a name");
  return text_.substr(start, position_ - start);
}

double Scanner::number() {
  const char* start = text_.c_str() + position_;
  char* end = nullptr;
  const double value = std::strtod(start, &end);
  if (end == start) throw std::runtime_error("expected a number");
  position_ += end - start;
  return value;
}

namespace {

// Uniform in [0, 1). Spelled out so that inputs do not depend on the C++ library.
double nextUniform(uint64_t& state) {
  uint64_t bits = state += 0x9e3779b97f4a7c15u;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93u;
  bits = (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93u;
  return static_cast<double>(bits >> 11) * 0x1p-53;
}

Expression constant(double value) {
  return [value](FillState&) { return value; };
}

template <class Operation>
Expression combine(Expression left, Expression right, Operation apply) {
  return [=](FillState& state) {
    const double first = left(state);  // Sequenced: both sides may draw random numbers.
    return apply(first, right(state));
  };
}

class Parser {
 public:
  Parser(Scanner& in, const Constants& constants) : in_(in), constants_(constants) {}

  Expression sum() {
    Expression result = product();
    for (;;) {
      if (in_.accept('+'))
        result = combine(result, product(), std::plus<>());
      else if (in_.accept('-'))
        result = combine(result, product(), std::minus<>());
      else
        return result;
    }
  }

 private:
  Expression product() {
    Expression result = power();
    for (;;) {
      if (in_.accept('*'))
        result = combine(result, power(), std::multiplies<>());
      else if (in_.accept('/'))
        result = combine(result, power(), std::divides<>());
      else if (in_.accept('%'))
        result = combine(result, power(), [](double a, double b) { return a - b * std::floor(a / b); });
      else
        return result;
    }
  }

  Expression power() {
    if (in_.accept('-')) return combine(constant(0), power(), std::minus<>());
    Expression base = primary();
    if (!in_.accept('^')) return base;
    return combine(base, power(), [](double a, double b) { return std::pow(a, b); });
  }

  Expression primary() {
    if (in_.accept('(')) {
      Expression inner = sum();
      in_.expect(')');
      return inner;
    }
    if (std::isdigit(static_cast<unsigned char>(in_.peek()))) return constant(in_.number());
    const std::string name = in_.name();
    if (in_.accept('(')) return call(name);
    if (name == "i") return [](FillState& state) { return static_cast<double>(state.index); };
    if (!constants_.count(name)) throw std::runtime_error("unknown name '" + name + "'");
    return constant(constants_.at(name));
  }

  Expression call(const std::string& name) {
    std::vector<Expression> args;
    do args.push_back(sum());
    while (in_.accept(','));
    in_.expect(')');

    if (name == "floor" && args.size() == 1) return [x = args[0]](FillState& state) { return std::floor(x(state)); };
    if (name == "min" && args.size() == 2)
      return combine(args[0], args[1], [](double a, double b) { return std::min(a, b); });
    if (name == "max" && args.size() == 2)
      return combine(args[0], args[1], [](double a, double b) { return std::max(a, b); });
    if (name == "roundup" && args.size() == 2)
      return combine(args[0], args[1], [](double a, double b) { return std::ceil(a / b) * b; });
    if (name == "random" && args.size() == 2)
      return [low = args[0], high = args[1]](FillState& state) {
        const double from = low(state), to = high(state);
        return from + (to - from) * nextUniform(state.random);
      };
    throw std::runtime_error("no function '" + name + "' takes these arguments");
  }

  Scanner& in_;
  const Constants& constants_;
};

}  // namespace

Expression parseExpression(Scanner& in, const Constants& constants) { return Parser(in, constants).sum(); }
