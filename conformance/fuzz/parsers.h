// The parsers that read bytes from outside, with what must hold for any input. libFuzzer and a seeded test drive them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "device/abi/bytes.h"

namespace moorea::fuzz {

struct Parser {
  std::string_view name;
  /// Well-formed inputs to start from.
  std::vector<Bytes> (*seeds)();
  /// Returns whether the input was taken whole. Throws if a property is broken, or an error has the wrong code.
  bool (*check)(ByteView input);
};

std::span<const Parser> parsers();

}  // namespace moorea::fuzz
