#pragma once

#include "device/engine/integers.h"

namespace moorea::engine {

/// A place where a program calls its observer. A program that nobody observes has none.
struct Probe {
  enum class Event : u8 {
    ScalarInstruction,
    VectorInstruction,
    Read,
    Write,
    Atomic,
    ScalarRead,
    Barrier,
    FailedGuard,  ///< See GuardedVariable.
    EarlyRead,    ///< Of a register that a card may still be loading.
  };

  enum Fence : u8 { kGlobalFence = 1, kLocalFence = 2 };

  Event event = Event::ScalarInstruction;
  u8 missingFences = 0;  ///< Of a barrier. Machine code cannot show them, so the compiler says with an s_setprio.
  u32 offset = 0;        ///< Of its instruction in the code object.
};

}  // namespace moorea::engine
