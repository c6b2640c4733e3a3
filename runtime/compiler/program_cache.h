#pragma once

#include <optional>
#include <string>

#include "device/abi/bytes.h"

namespace moorea {

/// A folder of checksummed entries, private to its user and shared by any number of processes without locks.
/// It is disposable: whatever goes wrong is a miss, or an entry not stored.
class ProgramCache {
 public:
  struct Usage {
    size_t entries = 0;
    uint64_t bytes = 0;
  };

  /// The cache that the environment names.
  static ProgramCache standard();

  /// An empty `folder` or a `capacity` of 0 makes a cache that keeps nothing.
  ProgramCache(std::string folder, uint64_t capacity) : folder_(std::move(folder)), capacity_(capacity) {}

  const std::string& folder() const { return folder_; }
  uint64_t capacity() const { return capacity_; }
  bool enabled() const { return !folder_.empty() && capacity_ > 0; }

  /// A key is a digest.
  std::optional<Bytes> find(const std::string& key) const;
  void store(const std::string& key, ByteView value) const;

  Usage usage() const;
  /// Removes the entries that have gone unused longest, and never a file that is not an entry.
  void shrinkTo(uint64_t bytes) const;

 private:
  std::string pathOf(const std::string& key) const;

  std::string folder_;
  uint64_t capacity_;
};

}  // namespace moorea
