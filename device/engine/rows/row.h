// A row is the meaning of one instruction: its name, the types of its operands and the code that does it.
// Names that start with neither "s_" nor "v_" are the translator's own, for parts of instructions and for fused ones.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "device/engine/run/wave.h"

namespace moorea::engine {

/// Decides an operand's width, how constants are encoded for it, and where its sign bit is.
enum class Type : u8 { None, B16, B32, B64, I64, B128, F16, F32, F64, Mask, Scc };

constexpr unsigned wordsOf(Type type) {
  switch (type) {
    case Type::None: return 0;
    case Type::B64:
    case Type::I64:
    case Type::F64:
    case Type::Mask: return 2;
    case Type::B128: return 4;
    default: return 1;
  }
}

/// What a row does besides computing its results from its sources.
enum Trait : u16 {
  kWritesScc = 1 << 0,
  kHasEffect = 1 << 1,     ///< It must run even if nothing reads its results.
  kCrossesLanes = 1 << 2,  ///< It may read lanes that are switched off.
  kKeepsResult = 1 << 3,   ///< Some of the old result may remain.
  kIndexed = 1 << 4,       ///< It may read or write any register from its operand on.
  kBranches = 1 << 5,      ///< It may go on at its target.
  kLeaves = 1 << 6,        ///< It never goes on at the next step.
  kGoesAnywhere = 1 << 7,
  kPauses = 1 << 8,  ///< Other waves may run before the next step.
  kAccessesMemory = 1 << 9,
  kUsesLanes = 1 << 10,
};

/// When a scalar operation that sets SCC also branches on it.
enum class BranchOn : u8 { Never, SccClear, SccSet };

struct Row {
  std::string_view name;
  Type result = Type::None;
  Type flag = Type::None;
  std::array<Type, 4> sources{};
  u16 traits = 0;
  u8 vectorSources = 0;    ///< A bit for each source that must be a vector register.
  u8 flexibleSources = 0;  ///< A bit for each source that may be either. The rest must be scalar.
  /// Indexed by which flexible sources are scalar; for memory by Addressing; for rows that set SCC by BranchOn.
  std::span<const Handler> handlers;

  constexpr bool has(Trait trait) const { return traits & trait; }
};

template <Handler... Handlers>
inline constexpr Handler kHandlers[] = {Handlers...};

}  // namespace moorea::engine
