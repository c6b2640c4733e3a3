#pragma once

#include <string>

#include "device/abi/bytes.h"

namespace moorea {

/// Finds damage, not forgery. Stored program binaries depend on its value.
uint64_t checksumOf(ByteView bytes, uint64_t seed = 0);

/// 32 hexadecimal digits that stand for `bytes`.
std::string digestOf(ByteView bytes, uint64_t seed = 0);

}  // namespace moorea
