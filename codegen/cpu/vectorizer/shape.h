#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <array>
#include <cstdint>
#include <optional>

#include "codegen/cpu/vectorizer/gang.h"

namespace llvm {
class Instruction;
class Value;
}  // namespace llvm

namespace moorea::cpu {

/// The constant difference between neighbours, modulo the value's width. Empty when there is none.
using Step = std::optional<int64_t>;

/// How a value differs between the active items of a gang.
///
/// A value with a lane step is kept as scalars: that of each run's first item, whether that item is active or not.
/// Any other value is kept as vectors. Either way, an axis with a known step needs no copies along it.
struct Shape {
  enum Axis : uint8_t { Lane, Column, Row };

  std::array<Step, 3> steps{0, 0, 0};
  /// The lane step that a vector will probably turn out to have, as `min(x + 1, last)` has 1.
  Step likelyStep = 0;
  /// Trailing zero bits of every run's first item.
  unsigned zeros = 0;

  static Shape varying() { return {{std::nullopt, std::nullopt, std::nullopt}, std::nullopt}; }
  /// For a value that grows by `xStep` from one item to the next in x, and by `yStep` in y.
  static Shape linear(const Gang& gang, int64_t xStep, int64_t yStep, unsigned zeros = 0);

  bool isVector() const { return !steps[Lane]; }
  bool isUniform() const { return steps[Lane] == 0 && steps[Column] == 0 && steps[Row] == 0; }
  /// The step across a whole vector, which may hold several runs.
  Step vectorStep(const Gang& gang) const;

  bool operator==(const Shape&) const = default;
};

/// The most that can be said of a value that has one of two shapes.
Shape meet(const Shape& a, const Shape& b);

/// The shape of a result, given those of its operands. Not for phi nodes.
Shape resultShape(const llvm::Instruction& instruction, const Gang& gang,
                  llvm::function_ref<Shape(const llvm::Value*)> shapeOf);

}  // namespace moorea::cpu
