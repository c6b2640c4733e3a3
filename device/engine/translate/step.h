// The translator's form of a program. An instruction becomes a step, with further steps for its modifiers.
#pragma once

#include <optional>
#include <vector>

#include "device/engine/isa/instruction.h"
#include "device/engine/observe/probe.h"
#include "device/engine/rows/row.h"

namespace moorea::engine {

constexpr u16 kFirstVectorTemporary = 256;
constexpr u16 kVectorRegisters = 320;

struct Operand {
  enum class Kind : u8 { None, Scalar, Vector, Constant, DppPattern, SwizzlePattern };

  Kind kind = Kind::None;
  u8 words = 0;
  u16 number = 0;  ///< Of its first register.
  u64 value = 0;   ///< A constant, or the control bits of a pattern.

  static constexpr Operand scalar(unsigned number, unsigned words = 1) {
    return {Kind::Scalar, static_cast<u8>(words), static_cast<u16>(number)};
  }
  static constexpr Operand vector(unsigned number, unsigned words = 1) {
    return {Kind::Vector, static_cast<u8>(words), static_cast<u16>(number)};
  }
  static constexpr Operand constant(u64 value, unsigned words = 1) {
    return {Kind::Constant, static_cast<u8>(words), 0, words == 1 ? static_cast<u32>(value) : value};
  }

  explicit operator bool() const { return kind != Kind::None; }
  bool isScalar() const { return kind == Kind::Scalar; }
  bool isVector() const { return kind == Kind::Vector; }
  bool isConstant() const { return kind == Kind::Constant; }
  bool isRegister() const { return isScalar() || isVector(); }
  bool operator==(const Operand&) const = default;

  Operand part(unsigned first, unsigned count = 1) const {
    if (isConstant()) return constant(first < 2 ? value >> 32 * first : 0, count);
    return {kind, static_cast<u8>(count), static_cast<u16>(number + first)};
  }

  bool overlaps(const Operand& other) const {
    return isRegister() && kind == other.kind && number < other.number + other.words && other.number < number + words;
  }
};

constexpr Operand kExec = Operand::scalar(code::kExec, 2);

constexpr Operand kM0 = Operand::scalar(code::kM0);
constexpr Operand kScc = Operand::scalar(kSccRegister);
constexpr Operand kEveryLane = Operand::constant(kAllLanes, 2);

/// A place in the loaded code object, counted from its start.
using CodeOffset = u32;

struct Step {
  const Row* row = nullptr;
  Operand dst;
  Operand flag;
  std::array<Operand, 4> src{};
  Operand lanes;
  i32 immediate = 0;
  Access access;
  BranchOn branchOn = BranchOn::Never;
  CodeOffset target = 0;
  std::optional<Probe> probe;  ///< Comes just before the step.
  bool isGlobal = false;       ///< Its flat address is unlikely to be in an aperture.
  bool flagIsDead = false;
  bool masked = true;  ///< Inactive lanes must keep their values.

  bool is(std::string_view name) const { return row->name == name; }
  bool branchesIfZero() const { return row->name.starts_with("branch_if_zero"); }
  bool branches() const { return row->has(kBranches) || branchOn != BranchOn::Never; }
};

/// Steps that are entered only at the top. Any may branch away, and the last one never goes on.
struct Block {
  CodeOffset start = 0;
  bool isJumpTarget = false;  ///< Its address is taken.
  std::vector<Step> steps;
};

}  // namespace moorea::engine
