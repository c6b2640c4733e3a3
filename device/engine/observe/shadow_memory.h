#pragma once

#include <unordered_map>

#include "device/engine/run/wave.h"

namespace moorea::engine {

/// Who made an access, and when.
struct Stamp {
  u32 group = 0;     ///< Its position in the grid, from 1. Zero means nobody.
  u32 barriers = 0;  ///< How many that fence this memory its group had passed.
  u32 probe : 21 = 0;
  u32 item : 10 = 0;
  u32 isAtomic : 1 = 0;

  explicit operator bool() const { return group != 0; }

  /// Whether this access is sure to come before `later`.
  bool precedes(const Stamp& later) const {
    return group == later.group && (item == later.item || barriers < later.barriers);
  }
};

/// Remembers the last accesses to each byte of some memory, to find those that race.
class ShadowMemory {
 public:
  struct Verdict {
    Stamp rival;              ///< An earlier access that races with this one.
    bool wasWritten = false;  ///< Some of the bytes had a value.
  };

  Verdict read(Address address, unsigned bytes, Stamp stamp);
  /// Writing what is there already is no race with the write that put it there. An atomic has no `data`.
  Verdict write(Address address, unsigned bytes, Stamp stamp, const std::byte* data);

 private:
  /// Of two readers that are not ordered, at least one races with any write before the next barrier.
  struct Cell {
    Stamp writer;
    Stamp readers[2];
    u32 value = 0;
  };

  /// It has a cell for each word, until something touches only part of one.
  struct Page {
    unsigned cellBytes = sizeof(u32);
    std::vector<Cell> cells;
  };

  static constexpr unsigned kPageBytes = 1024;

  template <class Visit>
  void forEachCell(Address address, unsigned bytes, Visit visit);
  Page& pageOf(Address address, bool needsBytes);

  std::unordered_map<Address, Page> pages_;
  std::pair<Address, Page*> last_{~Address{0}, nullptr};
};

}  // namespace moorea::engine
