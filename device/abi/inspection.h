// What the compiler can tell a kernel's author beyond what a launch needs.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace moorea {

struct FieldLayout {
  std::string name;  ///< Empty for an anonymous struct or union.
  std::string declaredType;
  std::string elementType;         ///< Without typedefs or extents, such as "uint4". Empty for a record.
  std::optional<uint32_t> record;  ///< Indexes Inspection::records.
  std::vector<uint64_t> extents;   ///< Of an array, outermost first.
  uint64_t offset = 0;
  uint64_t size = 0;
  uint32_t typeAlignment = 1;  ///< What the element type has without any attribute.
};

/// A struct or union as the device lays it out.
struct RecordLayout {
  bool isUnion = false;
  std::string tag;
  std::string alias;  ///< Its first typedef name.
  uint64_t size = 0;
  uint32_t alignment = 1;
  std::vector<FieldLayout> fields;

  std::string keyword() const { return isUnion ? "union" : "struct"; }
  bool isUnnamed() const { return tag.empty() && alias.empty(); }
  std::string name() const { return alias.empty() ? keyword() + ' ' + tag : alias; }
};

struct Variable {
  std::string name;
  uint64_t bytes = 0;
};

/// How many waves a SIMD can hold at once, to hide each other's waits for memory.
struct Occupancy {
  struct AtGroupSize {
    uint32_t groupSize = 0;
    uint32_t waves = 0;
  };

  uint32_t waves = 0;  ///< As LLVM reckons it: the most at any group size that the kernel allows.
  uint32_t mostWaves = 0;
  std::string limit;  ///< What keeps `waves` below `mostWaves`, in words.
  std::vector<AtGroupSize> byGroupSize;
  uint32_t bestGroupSize = 0;
};

struct KernelInspection {
  uint64_t codeBytes = 0;
  std::vector<Variable> localVariables;
  std::vector<Variable> privateVariables;  ///< Those that did not fit in registers.
  std::optional<Occupancy> occupancy;
  std::vector<uint32_t> records;  ///< Those that its arguments are, point to or contain.
};

struct Inspection {
  std::map<std::string, KernelInspection> kernels;
  std::vector<RecordLayout> records;  ///< Each comes after those that it contains.
};

}  // namespace moorea
