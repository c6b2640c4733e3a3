#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace moorea {

using Bytes = std::vector<std::byte>;
using ByteView = std::span<const std::byte>;

/// A location in a device's memory. The host may not be able to dereference it.
using Address = uint64_t;

template <class T>
constexpr T divideUp(T value, std::type_identity_t<T> divisor) {
  return value / divisor + (value % divisor != 0);
}

template <class T>
constexpr T alignUp(T value, std::type_identity_t<T> alignment) {
  return divideUp(value, alignment) * alignment;
}

/// Whether [offset, offset + size) lies inside [0, total), for any values.
constexpr bool fitsWithin(uint64_t offset, uint64_t size, uint64_t total) {
  return offset <= total && size <= total - offset;
}

}  // namespace moorea
