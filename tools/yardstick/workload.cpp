#include "tools/yardstick/workload.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <optional>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace {

using Kind = Argument::Kind;

const std::map<std::string, Kind> argumentKinds = {
    {"in", Kind::In}, {"out", Kind::Out}, {"inout", Kind::InOut}, {"scalar", Kind::Scalar}, {"scratch", Kind::Scratch},
};

const std::map<std::string, cl_channel_order> channelOrders = {
    {"R", CL_R}, {"RG", CL_RG}, {"RGBA", CL_RGBA}, {"BGRA", CL_BGRA}};
const std::map<std::string, cl_channel_type> channelTypes = {
    {"UNORM_INT8", CL_UNORM_INT8},
    {"UNORM_INT16", CL_UNORM_INT16},
    {"UNSIGNED_INT8", CL_UNSIGNED_INT8},
    {"SIGNED_INT16", CL_SIGNED_INT16},
    {"SIGNED_INT32", CL_SIGNED_INT32},
    {"HALF_FLOAT", CL_HALF_FLOAT},
    {"FLOAT", CL_FLOAT},
};

std::string substitute(const std::string& text, const std::string& key, const std::string& value) {
  return std::regex_replace(text, std::regex("\\$" + key + "\\b"), value);
}

// Applies the lines of a file, one at a time, to a workload.
class Parser {
 public:
  Parser(Workload& workload, Scale scale) : workload_(workload), scale_(scale) {}

  bool inRepeat() const { return repeat_.has_value(); }

  void addSource(const std::string& line) { (repeat_ ? repeat_->text : workload_.source) += line + '\n'; }

  void parseDirective(Scanner in) {
    const std::string directive = in.name();
    if (directive == "kernel")
      workload_.kernel = in.name();
    else if (directive == "requires")
      workload_.extensions.push_back(in.name());
    else if (directive == "options")
      workload_.buildOptions = in.rest();
    else if (directive == "image")
      image(in);
    else if (directive == "size")
      define(in, 4, static_cast<size_t>(scale_));
    else if (directive == "let")
      define(in, 1, 0);
    else if (directive == "global")
      workload_.global = range(in);
    else if (directive == "local")
      workload_.local = range(in);
    else if (directive == "tolerance")
      tolerance(in);
    else if (directive == "repeat" && !repeat_)
      repeat_ = Repeat{in.name(), count(in), ""};
    else if (directive == "end" && repeat_)
      endRepeat(*repeat_);
    else if (argumentKinds.count(directive))
      workload_.arguments.push_back(argument(in, argumentKinds.at(directive)));
    else
      throw std::runtime_error("unexpected directive '" + directive + "'");
    if (in.peek() != '\0') throw std::runtime_error("unexpected text at the end of the line");
  }

 private:
  struct Repeat {
    std::string key;
    size_t times;
    std::string text;
  };

  void endRepeat(const Repeat& repeat) {
    for (size_t i = 0; i < repeat.times; ++i)
      workload_.source += substitute(repeat.text, repeat.key, std::to_string(i));
    repeat_.reset();
  }

  double value(Scanner& in) const {
    FillState state;
    return parseExpression(in, constants_)(state);
  }

  size_t count(Scanner& in) const {
    const double result = value(in);
    if (!(result >= 1 && result < 0x1p48) || result != std::floor(result))
      throw std::runtime_error("expected a positive whole number");
    return static_cast<size_t>(result);
  }

  std::vector<size_t> range(Scanner& in) const {
    std::vector<size_t> sizes;
    do sizes.push_back(count(in));
    while (in.accept(','));
    return sizes;
  }

  // Reads "NAME = VALUE, ..." with up to `choices` values and binds NAME to the chosen one, or else the last.
  void define(Scanner& in, size_t choices, size_t chosen) {
    const std::string name = in.name();
    if (name == "i" || constants_.count(name)) throw std::runtime_error("'" + name + "' is already defined");
    std::vector<double> values;
    in.expect('=');
    do values.push_back(value(in));
    while (values.size() < choices && in.accept(','));
    constants_[name] = values[std::min(chosen, values.size() - 1)];
  }

  Argument argument(Scanner& in, Kind kind) const {
    const std::string type = in.name();
    const size_t digits = type.find_first_of("0123456789");
    const size_t lanes = digits == std::string::npos ? 1 : std::stoul(type.substr(digits));

    Argument result;
    result.kind = kind;
    result.type = &elementType(type.substr(0, digits));
    result.name = in.name();
    result.count = lanes == 3 ? 4 : lanes;
    if (kind != Kind::Scalar) {
      in.expect('[');
      result.count *= count(in);
      in.expect(']');
    }
    if (kind != Kind::Out && kind != Kind::Scratch) {
      in.expect('=');
      result.fill = parseExpression(in, constants_);
    }
    return result;
  }

  void image(Scanner& in) {
    const std::string order = in.name(), type = in.name();
    if (workload_.arguments.empty() || !channelOrders.count(order) || !channelTypes.count(type))
      throw std::runtime_error("expected a known channel order and type, after a buffer");
    workload_.arguments.back().image = ImageShape{{channelOrders.at(order), channelTypes.at(type)}, range(in)};
  }

  void tolerance(Scanner& in) {
    Tolerance& limits = output(in.name()).tolerance;
    const std::map<std::string, double*> fields = {
        {"abs", &limits.absolute}, {"rel", &limits.relative}, {"outliers", &limits.outliers}};
    while (in.peek() != '\0') {
      const std::string field = in.name();
      if (!fields.count(field)) throw std::runtime_error("expected abs, rel or outliers");
      in.expect('=');
      *fields.at(field) = in.number();
    }
  }

  Argument& output(const std::string& name) {
    for (Argument& argument : workload_.arguments)
      if (argument.name == name && argument.isOutput()) return argument;
    throw std::runtime_error("no output named '" + name + "'");
  }

  Workload& workload_;
  Scale scale_;
  Constants constants_;
  std::optional<Repeat> repeat_;
};

void validate(const Workload& workload) {
  if (workload.kernel.empty() || workload.global.empty())
    throw std::runtime_error("the header needs a 'kernel' and a 'global' line");
  if (!workload.local.empty() && workload.local.size() != workload.global.size())
    throw std::runtime_error("'local' and 'global' differ in dimensions");
  const auto& arguments = workload.arguments;
  if (std::none_of(arguments.begin(), arguments.end(), std::mem_fn(&Argument::isOutput)))
    throw std::runtime_error("the header names no output");
}

Workload parse(const std::string& name, const std::string& source, Scale scale) {
  Workload workload{name, ""};
  Parser parser(workload, scale);
  const std::string marker = "//@";
  std::istringstream in(source);
  std::string line;
  for (int number = 1; std::getline(in, line); ++number) try {
      if (line.starts_with(marker)) parser.parseDirective(Scanner(line.substr(marker.size())));
      parser.addSource(line);
    } catch (const std::exception& error) {
      throw std::runtime_error("line " + std::to_string(number) + ": " + error.what());
    }
  if (parser.inRepeat()) throw std::runtime_error("a 'repeat' has no 'end'");
  validate(workload);
  return workload;
}

std::vector<std::string> wordsOf(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

// "each A B = a1 b1; a2 b2" gives two sources, with $A and $B replaced. A line that ends in ";" goes on.
void expand(const std::string& name, const std::string& source, Scale scale, std::vector<Workload>& workloads) {
  static const std::regex each(R"(//@ each ([\w ]+)=((?:.*;\n//@)*.*))");
  std::smatch match;
  if (!std::regex_search(source, match, each)) return workloads.push_back(parse(name, source, scale));
  const std::vector<std::string> keys = wordsOf(match[1]);
  std::istringstream rows(std::regex_replace(match.str(2), std::regex("//@"), ""));
  for (std::string row; std::getline(rows, row, ';');) {
    const std::vector<std::string> values = wordsOf(row);
    if (values.size() != keys.size()) throw std::runtime_error("'" + row + "' does not fit its 'each' line");
    std::string member = match.prefix().str() + match.suffix().str();
    for (size_t i = 0; i < keys.size(); ++i) member = substitute(member, keys[i], values[i]);
    expand(name + '.' + values[0], member, scale, workloads);
  }
}

}  // namespace

const char* scaleName(Scale scale) {
  static const char* const names[] = {"tiny", "small", "large", "huge"};
  return names[static_cast<size_t>(scale)];
}

Scale parseScale(const std::string& name) {
  for (Scale scale : {Scale::Tiny, Scale::Small, Scale::Large, Scale::Huge})
    if (name == scaleName(scale)) return scale;
  throw std::runtime_error("unknown scale '" + name + "'");
}

std::vector<Workload> loadWorkloads(const std::filesystem::path& file, Scale scale) {
  std::vector<Workload> workloads;
  expand(file.stem().string(), readFile(file), scale, workloads);
  return workloads;
}
