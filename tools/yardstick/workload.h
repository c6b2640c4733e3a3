// A workload: a .cl file and the launch that its "//@" header lines describe.
#pragma once

#include "tools/yardstick/data.h"
#include "tools/yardstick/device.h"

#include <filesystem>
#include <optional>

enum class Scale { Tiny, Small, Large, Huge };

Scale parseScale(const std::string& name);
const char* scaleName(Scale scale);

struct Argument {
  enum class Kind { In, Out, InOut, Scalar, Scratch };

  Kind kind = Kind::In;
  std::string name;
  const ElementType* type = nullptr;
  size_t count = 0;  // In scalars: a float4 counts as four.
  Expression fill;   // Empty for Out and Scratch.
  Tolerance tolerance;
  std::optional<ImageShape> image;

  size_t bytes() const { return count * type->size; }
  bool isOutput() const { return kind == Kind::Out || kind == Kind::InOut; }
};

struct Workload {
  std::string name;
  std::string source;
  std::string kernel;
  std::string buildOptions;
  std::vector<std::string> extensions;
  std::vector<Argument> arguments;
  std::vector<size_t> global;
  std::vector<size_t> local;  // Empty: the driver chooses.
};

// One for each combination of the file's "each" lines.
std::vector<Workload> loadWorkloads(const std::filesystem::path& file, Scale scale);
