#include "device/abi/digest.h"

#include <cinttypes>
#include <cstdio>

// Inlined, so that the driver adds no library and no symbol to the application.
#define XXH_INLINE_ALL
#include <xxhash.h>

namespace moorea {

uint64_t checksumOf(ByteView bytes, uint64_t seed) { return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed); }

std::string digestOf(ByteView bytes, uint64_t seed) {
  const XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data(), bytes.size(), seed);
  char digits[33];
  std::snprintf(digits, sizeof digits, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
  return digits;
}

}  // namespace moorea
