// Assertions that are plain functions: they name OpenCL's codes, and cost far less to compile than Catch2's macros.
#pragma once

#include <CL/cl.h>

#include <cstring>
#include <source_location>
#include <string>
#include <string_view>
#include <vector>

#include <catch2/catch.hpp>

namespace moorea::test {

using Where = std::source_location;

/// "CL_INVALID_VALUE" and so on.
std::string statusName(cl_int status);

/// For a step that the test depends on: throws unless it succeeded. Unlike the rest, any thread may call it.
void ok(cl_int status, Where where = Where::current());

/// Each of these records one assertion, and the test goes on if it fails.
void expect(bool passed, std::string_view failure, Where where = Where::current());
void expectStatus(cl_int actual, cl_int expected, Where where = Where::current());
void expectContains(std::string_view text, std::string_view part, Where where = Where::current());

/// Compares bit for bit, and reports the first difference.
template <class T>
void expectSame(const std::vector<T>& actual, const std::vector<T>& expected, Where where = Where::current()) {
  if (actual.size() != expected.size())
    return expect(false, std::to_string(actual.size()) + " elements, not " + std::to_string(expected.size()), where);
  for (size_t i = 0; i < actual.size(); ++i) {
    if (std::memcmp(static_cast<const void*>(&actual[i]), static_cast<const void*>(&expected[i]), sizeof(T)) == 0)
      continue;
    using Catch::Detail::stringify;
    return expect(false, "element " + stringify(i) + " is " + stringify(actual[i]) + ", not " + stringify(expected[i]),
                  where);
  }
  expect(true, "", where);
}

/// The values of `element(0)` to `element(count - 1)`.
template <class T>
std::vector<T> tabulate(size_t count, auto element) {
  std::vector<T> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<T>(element(i));
  return values;
}

}  // namespace moorea::test
