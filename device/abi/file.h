#pragma once

#include <unistd.h>

#include <optional>
#include <string>
#include <utility>

#include "device/abi/bytes.h"

namespace moorea {

/// Owns a file descriptor, or none if given a negative one.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

/// The next `size` bytes, or nothing if there are fewer.
std::optional<Bytes> readExactly(const Descriptor& file, size_t size);
bool writeAll(const Descriptor& file, ByteView bytes);

/// The content of a regular file of at most `limit` bytes.
std::optional<Bytes> readRegularFile(const std::string& path, size_t limit);

}  // namespace moorea
