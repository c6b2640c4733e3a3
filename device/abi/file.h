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

/// A file that is only in memory, for tools that take nothing but paths. It needs no temporary folder and leaves
/// nothing behind. Child processes can open it too.
class MemoryFile {
 public:
  /// Throws if there is no memory for it.
  explicit MemoryFile(ByteView content = {});

  const Descriptor& descriptor() const { return file_; }
  const std::string& path() const { return path_; }
  Bytes content() const;

 private:
  Descriptor file_;
  std::string path_;
};

}  // namespace moorea
