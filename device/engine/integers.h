// The short type names of the instruction set manuals, and bit fields.
#pragma once

#include <cstdint>

namespace moorea::engine {

using u8 = uint8_t;
using u16 = uint16_t;
using u32 = uint32_t;
using u64 = uint64_t;
using i8 = int8_t;
using i16 = int16_t;
using i32 = int32_t;
using i64 = int64_t;

/// Bits `high` down to `low` of a word.
[[gnu::always_inline]] constexpr u32 field(u32 word, unsigned high, unsigned low) {
  return (word >> low) & (~0U >> (31 - high + low));
}

[[gnu::always_inline]] constexpr i32 signedField(u32 word, unsigned high, unsigned low) {
  return static_cast<i32>(word << (31 - high)) >> (31 - high + low);
}

[[gnu::always_inline]] constexpr bool bit(u64 word, unsigned index) { return (word >> index) & 1; }

template <class T>
[[gnu::always_inline]] inline T loadAs(const void* from) {
  T value;
  __builtin_memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void storeAs(void* to, const T& value) {
  __builtin_memcpy(to, &value, sizeof value);
}

}  // namespace moorea::engine
