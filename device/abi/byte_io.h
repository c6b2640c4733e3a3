// Moves plain values and text in and out of byte strings, at any alignment.
#pragma once

#include <cstring>
#include <string_view>

#include "device/abi/bytes.h"

namespace moorea {

inline ByteView bytesOfText(std::string_view text) { return std::as_bytes(std::span(text)); }
inline std::string_view textOf(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

template <class T>
ByteView bytesOfValue(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

inline Bytes copyOf(ByteView bytes) { return {bytes.begin(), bytes.end()}; }
inline void append(Bytes& to, ByteView more) { to.insert(to.end(), more.begin(), more.end()); }

/// The T that opens `bytes`, which must be long enough.
template <class T>
T readValue(ByteView bytes) {
  T value;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

/// Overwrites bytes that `to` already has.
template <class T>
void writeValue(Bytes& to, size_t offset, const T& value) {
  std::memcpy(to.data() + offset, &value, sizeof value);
}

}  // namespace moorea
