// Typed host data: generating inputs and comparing outputs.
#pragma once

#include "tools/yardstick/expression.h"

#include <filesystem>
#include <string>
#include <vector>

using Bytes = std::vector<unsigned char>;

// An OpenCL C scalar type.
struct ElementType {
  const char* name;
  size_t size;
  void (*store)(unsigned char* to, double value);
  long double (*load)(const unsigned char* from);
};

// An element matches if it is within absolute + relative * |reference| of the reference.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
  double outliers = 0;  // The fraction of elements allowed not to match.
};

std::string readFile(const std::filesystem::path& file);

const ElementType& elementType(const std::string& name);

Bytes generate(const ElementType& type, size_t count, const Expression& fill, uint64_t seed);

bool allFinite(const ElementType& type, const Bytes& data);

// Describes how `actual` departs from `reference`; empty if it is within tolerance.
std::string difference(const ElementType& type, const Bytes& actual, const Bytes& reference,
                       const Tolerance& tolerance);
