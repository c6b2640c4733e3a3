// The MODE register, and how the host's floating-point unit follows it.
// The host has one mode where a wave has two: one for 32-bit arithmetic, and one for 16- and 64-bit arithmetic.
#pragma once

#include <xmmintrin.h>

#include "device/engine/integers.h"

namespace moorea::engine {

/// Its number among the hardware registers.
constexpr u32 kModeRegister = 1;

enum class Precision : u8 { Single, HalfAndDouble };

struct FloatMode {
  u32 bits;

  u32 rounding(Precision precision) const { return field(bits, 3, 0) >> shiftFor(precision) & 3; }
  bool readsDenormals(Precision precision) const { return bit(bits, 4 + shiftFor(precision)); }
  bool writesDenormals(Precision precision) const { return bit(bits, 5 + shiftFor(precision)); }
  /// Rounds to nearest and keeps denormals, in every precision.
  bool isDefault() const { return field(bits, 7, 0) == 0xf0; }
  bool isIeee() const { return bit(bits, 9); }

  /// The value of MXCSR that gives this mode.
  u32 hostControl(Precision precision) const {
    constexpr u32 kHostRounding[] = {_MM_ROUND_NEAREST, _MM_ROUND_UP, _MM_ROUND_DOWN, _MM_ROUND_TOWARD_ZERO};
    constexpr u32 kDenormalsAreZero = 0x40;
    return _MM_MASK_MASK | kHostRounding[rounding(precision)] | (readsDenormals(precision) ? 0 : kDenormalsAreZero) |
           (writesDenormals(precision) ? 0 : _MM_FLUSH_ZERO_ON);
  }

  void apply(Precision precision) const { _mm_setcsr(hostControl(precision)); }

 private:
  static unsigned shiftFor(Precision precision) { return precision == Precision::Single ? 0 : 2; }
};

}  // namespace moorea::engine
