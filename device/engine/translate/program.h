#pragma once

#include <string>
#include <unordered_map>

#include "device/abi/observer.h"
#include "device/engine/rows/row_table.h"
#include "device/engine/run/float_mode.h"
#include "device/engine/translate/discovery.h"

namespace moorea::engine {

/// A kernel's machine code as operations. The first is where a wave starts.
struct Program {
  std::vector<Op> ops;
  std::vector<u32> constants;
  u32 constantsOffset = 0;  ///< In a wave's memory.
  u32 vectorRegisters = 0;  ///< Without temporaries.
  unsigned accessSites = 0;
  std::unordered_map<Address, u32> jumpTargets;
  std::vector<std::string> failures;  ///< What each operation that fails the launch has to say.
  std::vector<Probe> probes;
  bool switchesFloatMode = false;
  bool mayLoop = false;

  size_t waveBytes() const { return constantsOffset + constants.size() * sizeof(u32); }
};

/// What a kernel's descriptor says about its code.
struct Start {
  CodeOffset entry = 0;
  FloatMode mode{};
  u32 vectorRegisters = 0;
  u32 idDimensions = 1;  ///< How many of v0 to v2 hold the work-item's id.
  Observer observer = Observer::None;
};

/// An instruction that cannot be run becomes an operation that fails the launch and names it.
Program translate(const RowTable& rows, const Code& code, const Start& start);

}  // namespace moorea::engine
