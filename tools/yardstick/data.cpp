#include "tools/yardstick/data.h"

#include <cmath>
#include <cstring>
#include <fstream>
#include <future>
#include <sstream>
#include <stdexcept>
#include <type_traits>

namespace {

template <class T>
void store(unsigned char* to, double value) {
  T element;
  if constexpr (std::is_integral_v<T>)
    element = static_cast<T>(static_cast<int64_t>(std::floor(value)));
  else
    element = static_cast<T>(value);
  std::memcpy(to, &element, sizeof element);
}

template <class T>
long double load(const unsigned char* from) {
  T element;
  std::memcpy(&element, from, sizeof element);
  return element;
}

template <class T>
constexpr ElementType describe(const char* name) {
  return {name, sizeof(T), store<T>, load<T>};
}

constexpr ElementType elementTypes[] = {
    describe<int8_t>("char"), describe<uint8_t>("uchar"), describe<int16_t>("short"), describe<uint16_t>("ushort"),
    describe<int32_t>("int"), describe<uint32_t>("uint"), describe<int64_t>("long"),  describe<uint64_t>("ulong"),
    describe<float>("float"), describe<double>("double"),
};

}  // namespace

std::string readFile(const std::filesystem::path& file) {
  std::ifstream in(file, std::ios::binary);
  std::string contents(in ? std::filesystem::file_size(file) : 0, '\0');
  if (!in.read(contents.data(), contents.size())) throw std::runtime_error("cannot read " + file.string());
  return contents;
}

const ElementType& elementType(const std::string& name) {
  for (const ElementType& type : elementTypes)
    if (name == type.name) return type;
  throw std::runtime_error("unknown type '" + name + "'");
}

Bytes generate(const ElementType& type, size_t count, const Expression& fill, uint64_t seed) {
  Bytes data(count * type.size);
  // Each stretch has its own thread and its own random stream.
  constexpr size_t stretch = size_t{1} << 24;
  std::vector<std::future<void>> stretches;
  for (size_t first = 0; first < count; first += stretch)
    stretches.push_back(std::async(std::launch::async, [&, first] {
      for (FillState state{seed + first, first}; state.index < std::min(count, first + stretch); ++state.index)
        type.store(&data[state.index * type.size], fill(state));
    }));
  for (std::future<void>& filled : stretches) filled.get();
  return data;
}

bool allFinite(const ElementType& type, const Bytes& data) {
  for (size_t at = 0; at < data.size(); at += type.size)
    if (!std::isfinite(type.load(&data[at]))) return false;
  return true;
}

std::string difference(const ElementType& type, const Bytes& actual, const Bytes& reference,
                       const Tolerance& tolerance) {
  if (actual.size() != reference.size()) return "the reference has another size";
  if (actual == reference) return "";

  size_t wrong = 0, first = 0;
  for (size_t at = 0; at < actual.size(); at += type.size) {
    const long double got = type.load(&actual[at]), expected = type.load(&reference[at]);
    const bool matches = std::fabs(got - expected) <= tolerance.absolute + tolerance.relative * std::fabs(expected);
    if (!matches && wrong++ == 0) first = at;
  }
  const size_t count = actual.size() / type.size;
  if (wrong <= tolerance.outliers * count) return "";

  std::ostringstream text;
  text.precision(10);
  text << wrong << " of " << count << " differ, first [" << first / type.size << "] = " << type.load(&actual[first])
       << ", expected " << type.load(&reference[first]);
  return text.str();
}
