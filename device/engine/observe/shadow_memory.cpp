#include "device/engine/observe/shadow_memory.h"

#include <cstring>

namespace moorea::engine {
namespace {

bool race(const Stamp& earlier, const Stamp& later) {
  return earlier && !earlier.precedes(later) && !(earlier.isAtomic && later.isAtomic);
}

}  // namespace

ShadowMemory::Page& ShadowMemory::pageOf(Address address, bool needsBytes) {
  const Address number = address / kPageBytes;
  if (last_.first != number) last_ = {number, &pages_[number]};
  Page& page = *last_.second;
  if (page.cells.empty()) page.cells.resize(kPageBytes / sizeof(u32));
  if (needsBytes && page.cellBytes != 1) {
    std::vector<Cell> bytes(kPageBytes);
    for (unsigned i = 0; i < kPageBytes; ++i) {
      bytes[i] = page.cells[i / sizeof(u32)];
      bytes[i].value = bytes[i].value >> i % sizeof(u32) * 8 & 0xff;
    }
    page = {1, std::move(bytes)};
  }
  return page;
}

template <class Visit>
void ShadowMemory::forEachCell(Address address, unsigned bytes, Visit visit) {
  for (unsigned done = 0; done < bytes;) {
    Page& page = pageOf(address + done, (address | bytes) % sizeof(u32) != 0);
    const unsigned offset = (address + done) % kPageBytes;
    visit(page.cells[page.cellBytes == 1 ? offset : offset / sizeof(u32)], done, page.cellBytes);
    done += page.cellBytes;
  }
}

ShadowMemory::Verdict ShadowMemory::read(Address address, unsigned bytes, Stamp stamp) {
  Verdict verdict;
  forEachCell(address, bytes, [&](Cell& cell, unsigned, unsigned) {
    if (race(cell.writer, stamp)) verdict.rival = cell.writer;
    verdict.wasWritten |= static_cast<bool>(cell.writer);
    // A reader from another group can race with anything that this group does later, so it is worth the most.
    const auto mayReplace = [&](const Stamp& reader) { return !reader || reader.precedes(stamp); };
    if (mayReplace(cell.readers[0])) {
      cell.readers[0] = stamp;
    } else if (mayReplace(cell.readers[1]) || cell.readers[0].group != stamp.group) {
      cell.readers[1] = stamp;
    }
  });
  return verdict;
}

ShadowMemory::Verdict ShadowMemory::write(Address address, unsigned bytes, Stamp stamp, const std::byte* data) {
  Verdict verdict;
  forEachCell(address, bytes, [&](Cell& cell, unsigned done, unsigned count) {
    u32 value = 0;
    if (data) std::memcpy(&value, data + done, count);
    const bool repeats = data && !cell.writer.isAtomic && cell.value == value;
    if (race(cell.writer, stamp) && !repeats) verdict.rival = cell.writer;
    for (const Stamp& reader : cell.readers) {
      if (race(reader, stamp)) verdict.rival = reader;
    }
    verdict.wasWritten |= static_cast<bool>(cell.writer);
    cell.writer = stamp;
    cell.value = value;
  });
  return verdict;
}

}  // namespace moorea::engine
